"""The published experiments, run on the same model code as the robot."""
