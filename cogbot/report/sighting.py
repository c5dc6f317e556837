"""A frame from a fixed camera, with the tracker's belief drawn in."""

import cv2

from cogbot.geometry.arrays import Image
from cogbot.geometry.view import FixedView
from cogbot.vision import Sighting

_DARK, _LIGHT = (30, 24, 20), (255, 255, 255)  # BGR
_FAR = 30000  # [px]


def draw_sighting(image: Image, sighting: Sighting) -> Image:
    """The particles, and the box while the target is seen."""
    canvas = image.copy()
    pixels = FixedView((image.shape[1], image.shape[0])).pixel(sighting.particles)
    for pixel in pixels.clip(-_FAR, _FAR).astype(int).tolist():
        cv2.circle(canvas, pixel, 1, (80, 235, 255), cv2.FILLED)
    if sighting.seen:
        for ink, thickness in ((_DARK, 4), (_LIGHT, 2)):
            cv2.rectangle(canvas, [round(value) for value in sighting.box], ink, thickness)
    words = f"{'seen' if sighting.seen else 'not seen'} {sighting.confidence:.2f}"
    cv2.rectangle(canvas, (0, 0), (125, 22), _DARK, cv2.FILLED)
    cv2.putText(canvas, words, (6, 16), cv2.FONT_HERSHEY_SIMPLEX, 0.45, _LIGHT, 1, cv2.LINE_AA)
    return canvas
