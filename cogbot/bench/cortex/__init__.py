"""The cortex's peers, and the task that it is set."""
