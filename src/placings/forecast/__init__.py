"""Win chances, expected places and fair teams."""
