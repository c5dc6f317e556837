"""The cortex's task: find a patch of the wall's own texture by its motion, while the head turns."""
