"""What a league's log brings besides its matches."""
