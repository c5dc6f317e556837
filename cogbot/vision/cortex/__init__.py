"""A spiking V1, MT and V4, and what the robot uses them for.

Maps are (row, column, channel). Directions are in the image: 0 is rightwards and a quarter turn is down.
"""
