"""The simulator's scenes in the real Gazebo, whose renderer and physics then take the place of ours."""
