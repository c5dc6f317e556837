"""Lenses, views and histories.

Pixels run right and down from the image's top-left corner, so the first pixel's centre is (0.5, 0.5).
A bearing is the (pan, tilt) [rad] that points at a thing: pan turns left and tilt down (REP 103).
"""
