"""Films with ground truth, OpenCV's trackers, and the scores that compare cogbot with them."""
