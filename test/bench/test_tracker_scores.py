import math

import pytest
from staged import backdrop, card, paste, times

from cogbot.bench.tracking import hiding, peers
from cogbot.bench.tracking.films import Shot
from cogbot.bench.tracking.scores import Pass
from cogbot.geometry.box import Box

BOX = Box(100, 90, 40, 40)


def film():
    image = paste(backdrop(), card(), BOX)
    return (Shot(time, image, BOX) for time in times(0, 4))


def stubborn(box):
    return lambda *first: lambda time, image: (box, True)


def test_success_is_the_share_of_thresholds_that_the_overlap_passes():
    third = Pass.of(stubborn(BOX._replace(x=120)), film())

    assert third.success == pytest.approx((20 + 119 * 7) / 21 / 120)


@pytest.mark.parametrize("way", hiding.WAYS)
def test_only_a_tracker_that_knows_when_it_is_lost_scores_when_the_target_hides(way):
    ours, blind = (
        Pass.of(start, hiding.hidden(film, hiding.WAYS[way], 1.0, 0))
        for start in (peers.cogbot, stubborn(Box(0, 0, 9, 9)))
    )

    assert ours.verdicts.mean() > 0.95
    assert ours.recovery < 0.2
    assert blind.verdicts.mean() < 0.85
    assert blind.recovery == math.inf
