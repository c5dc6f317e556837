"""The live page: what the robot sees, and the few controls that a watcher needs."""
