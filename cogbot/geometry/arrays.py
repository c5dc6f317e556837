"""Names for the arrays that cross module boundaries."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Image = NDArray[np.uint8]  # BGR (height, width, 3) or grey (height, width)
