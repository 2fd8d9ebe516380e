"""What the forms hold, how they are checked, and what is said about them."""
