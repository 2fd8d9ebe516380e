"""The agent-based battle royale."""
