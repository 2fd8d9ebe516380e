"""What each address of the live site does. `application.py` says who may use it."""
