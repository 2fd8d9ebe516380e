"""What ratings can be asked, one file a question. Each takes a `Snapshot`, and gives a table."""
