"""A simulated robot and its worlds, with no ROS and no clock.

The world's x is forward, y left and z up [m]. Controllers get only what a real robot would publish.
"""
