"""How a real event or season stands, and what may still happen in it."""
