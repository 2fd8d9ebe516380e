"""The rating systems and the contract that they share."""
