"""What pages show, as tables that are worked out from a log and its ratings."""
