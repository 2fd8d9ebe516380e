"""The page for an event's fans: on its own, and within a site."""
