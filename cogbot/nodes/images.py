"""From arrays to image messages."""

import array

import numpy as np
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header

from cogbot.geometry.arrays import Image


def to_message(image: Image, header: Header) -> ImageMessage:
    height, width = image.shape[:2]
    encoding = "bgr8" if image.ndim == 3 else "mono8"
    message = ImageMessage(header=header, height=height, width=width, encoding=encoding)
    message.step = image.size // height
    data = array.array("B")  # anything else is copied or checked byte by byte
    data.frombytes(np.ascontiguousarray(image).data.cast("B"))
    message.data = data
    return message
