"""The simulator: a local server, and the page that talks to it."""
