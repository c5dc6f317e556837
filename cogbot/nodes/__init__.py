"""ROS 2: messages in, one call to a model, messages out. A module named after a node has its `NODE` class.

`plan` and `launching` load without rclpy and NumPy.
"""
