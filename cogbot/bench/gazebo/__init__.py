"""The three graphs in Gazebo, beside a baseline in the same world."""
