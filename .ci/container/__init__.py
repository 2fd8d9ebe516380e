"""As much of Docker and Compose as check_container.py needs, with no engine."""
