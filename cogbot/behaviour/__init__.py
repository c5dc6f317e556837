"""What the robot does about what it sees: find, flee and intercept."""
