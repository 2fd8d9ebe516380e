"""Starting ratings: `lists.py` takes a user's or a league's through `scales.py` to a `state.py`."""
