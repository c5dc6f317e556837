"""Graphs run for real, in their own processes, against a rig in this one."""
