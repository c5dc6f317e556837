"""Devices, without ROS."""
