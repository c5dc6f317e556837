"""From the record of a wiggle to a calibration."""

import math
from dataclasses import dataclass, replace

import numpy as np

from cogbot.gaze.calibration import Calibration, Uncertainty
from cogbot.gaze.fitting import RESPONSE, Fit, SlideModel, encoder_misses, fit_encoders, fit_servos
from cogbot.gaze.head import Body
from cogbot.gaze.joint import Encoder, Servo
from cogbot.gaze.mounting import Mounting
from cogbot.gaze.scenery import central_slides, is_textured
from cogbot.geometry.arrays import Floats

BLANK_VIEW = "the camera sees no texture to measure the head by; uncover it, or point it at a furnished room"
LONGEST_DELAY = 0.75  # [s], from a goal to the frame that shows it
# Frequency [rad/s] and damping, to start a fit from. One that rings is found only from near its own pitch.
_USUAL_SERVOS = ((20.0, 0.8), (10.0, 0.5), (13.0, 0.3), (18.0, 0.3), (25.0, 0.3), (35.0, 0.3))
_WORST_MISFIT = 0.35
_FLOW_NOISE = 0.05  # [px] of the shrunken image
# Errors that no amount of data averages away, as seen on simulated heads.
_BIASES = {"dead_time": 5e-4, "natural_frequency": 0.3, "damping": 0.01, "slack": math.radians(0.01)}


class CalibrationError(Exception):
    """The head could not be measured. The message says why, and what to try."""


@dataclass(frozen=True)
class Recording:
    """What the camera saw while the head wiggled. The goals and the readings are in the `Body`."""

    image_size: tuple[int, int]
    places: Floats  # (points, 2) [px], about the image's middle
    frame_times: Floats
    flows: Floats  # (frames - 1, points, 2) [px], from each frame to the next
    scale: float  # image pixels for each one in which flow was measured
    wait: float  # [s], from a frame's time to its arrival
    start: float  # when the gears' slack has first been taken up
    end: float


@dataclass(frozen=True)
class Measurement:
    calibration: Calibration
    exposure_lead: float  # [s], from a frame's exposure to its time


def measure(body: Body, recording: Recording) -> Measurement:
    """First from the image alone; then with the encoders, which are kept if they explain it as well."""
    _read_from(body, ())
    model, blind, lead = _fit_without_encoders(body, recording)
    matrix, misses = model.solve(blind.servos, lead)
    _refuse_unless_explained(recording, model, matrix, misses)
    servos = blind.servos if body.has_tilt else (blind.servos[0],) * 2
    common = min(servo.dead_time for servo in servos)
    servos = tuple(replace(servo, dead_time=servo.dead_time - common) for servo in servos)
    without = _measurement(body, recording, model, servos, lead + common, (), [blind])
    if not _has_readings(body, recording):
        return without

    encoders, fits = fit_encoders(body, servos, recording.start, recording.end)
    if not encoders:
        return without
    _read_from(body, encoders)
    servos = tuple(fit.servos[0] for fit in fits)
    dead_time = sum(servo.dead_time for servo in servos) / 2
    lead = without.calibration.total_delay - dead_time - recording.wait
    names = () if all(encoder.sees_slack for encoder in encoders) else ("slack",)
    fit = _fit_lead(model, servos, names, model.best_lead(servos, lead + np.arange(-0.1, 0.1, 0.01)))
    with_encoders = _measurement(body, recording, model, fit.servos, fit.extras[0], encoders, [*fits, fit])
    # Some drivers report the goal as the position. Coarse steps alone are no reason to refuse an encoder.
    _read_from(body, ())
    misfit = min(with_encoders.calibration.misfit, model.misfit(model.solve(fit.servos, fit.extras[0])[1]))
    return without if misfit > 1.5 * without.calibration.misfit + 0.03 else with_encoders


def confirm(body: Body, recording: Recording, saved: Calibration) -> Measurement | None:
    """`saved` with its delay measured anew, or None if the head no longer behaves as it says."""
    has = recording.image_size, body.has_tilt, _has_readings(body, recording)
    if has != (saved.image_size, saved.has_tilt, bool(saved.encoders)):
        return None
    _read_from(body, saved.encoders)
    for joint, servo in zip(body.joints, saved.servos, strict=True) if saved.encoders else ():
        if encoder_misses(joint, servo, recording.start, recording.end, -math.inf).std() > math.radians(0.1):
            return None
    try:
        model = _slide_model(body, recording, None)
    except CalibrationError:
        return None
    lead = model.best_lead(saved.servos, _leads(recording))
    _skip_first_move(model, recording, lead)
    lead = float(_fit_lead(model, saved.servos, (), lead).extras[0])
    matrix, misses = model.solve(saved.servos, lead)
    change = np.abs(_level(body, matrix) - saved.slides).max() / saved.focal_length
    if not (change < 0.04 and model.misfit(misses) < min(_WORST_MISFIT, 1.5 * saved.misfit + 0.02)):
        return None
    return Measurement(replace(saved, camera_delay=lead + recording.wait), lead)


def _read_from(body: Body, encoders: tuple[Encoder, ...]) -> None:
    for index, joint in enumerate(body.joints):
        joint.read_from(encoders[index] if encoders else None, body.readings)


def _has_readings(body: Body, recording: Recording) -> bool:
    """At five a second or more."""
    needed = 5 * (recording.end - recording.start)
    return all((readings.times > recording.start).sum() >= needed for readings in body.readings)


def _leads(recording: Recording) -> Floats:
    return np.arange(-0.15, LONGEST_DELAY, 0.02) - recording.wait


def _slide_model(body: Body, recording: Recording, expected: Floats | None) -> SlideModel:
    textured = np.array([is_textured(flow) for flow in recording.flows], bool)
    if len(textured) < 3 * (recording.end - recording.start):
        raise CalibrationError(
            f"only {len(textured)} frames came while the head wiggled; it needs 5 a second"
        )
    if textured.mean() < 0.6:
        raise CalibrationError(BLANK_VIEW)
    noise = _FLOW_NOISE * recording.scale
    slides = np.full((len(textured), 2), np.nan)
    slides[textured] = central_slides(
        recording.places,
        recording.flows[textured],
        None if expected is None else expected[textured],
        2 * noise,
    )
    return SlideModel(body, recording.frame_times, slides, noise)


def _skip_first_move(model: SlideModel, recording: Recording, lead: float) -> None:
    """It starts from an unknown side of the slack, or from an unknown pose if there are no encoders."""
    model.known &= recording.frame_times[:-1] - lead > recording.start


def _fit_without_encoders(body: Body, recording: Recording) -> tuple[SlideModel, Fit, float]:
    """The dead times then hold the whole delay, counted from the returned lead."""
    model = _slide_model(body, recording, None)
    leads = _leads(recording)
    slack = math.radians(0.5)  # started from none, the fit can stick at that bound
    guesses = [(Servo(0.0, frequency, damping, slack),) * 2 for frequency, damping in _USUAL_SERVOS]
    starts = [(servos, model.best_lead(servos, leads)) for servos in guesses]
    servos, lead = min(starts, key=lambda start: model.misfit(model.solve(*start)[1]))
    earliest = float(leads[0])
    fit = Fit(tuple(replace(servo, dead_time=lead - earliest) for servo in servos), np.zeros(0), {})
    for again in (False, True):
        if again:  # now that the background's motion is roughly known, pick it out from other movers
            expected = model.turns(fit.servos, earliest) @ model.solve(fit.servos, earliest)[0]
            sharper = _slide_model(body, recording, expected)
            # A frame in which nothing moved as expected must keep its say, or any guess would fit.
            agrees = np.linalg.norm(recording.flows - sharper.slides[:, None], axis=-1) < (
                4 * model.noise + 0.25 * np.linalg.norm(sharper.slides, axis=-1, keepdims=True)
            )
            supported = agrees.sum(axis=1) >= 0.2 * np.isfinite(recording.flows[..., 0]).sum(axis=1)
            model.slides[supported] = sharper.slides[supported]
        _skip_first_move(model, recording, lead)
        fit = fit_servos(
            lambda servos, _: model.solve(servos, earliest)[1].ravel(),
            fit.servos,
            (*RESPONSE, "slack"),
            model.noise,
        )
    return model, fit, earliest


def _fit_lead(model: SlideModel, servos: tuple[Servo, ...], names: tuple[str, ...], lead: float) -> Fit:
    return fit_servos(
        lambda varied, leads: model.solve(varied, leads[0])[1].ravel(), servos, names, model.noise, [lead]
    )


def _refuse_unless_explained(recording: Recording, model: SlideModel, matrix: Floats, misses: Floats) -> None:
    # Even a 180 degree lens moves its image by a third of its width for each radian.
    stuck = np.linalg.norm(matrix, axis=1) < max(0.1 * max(recording.image_size), 0.15 * np.abs(matrix).max())
    if stuck.all():
        raise CalibrationError(
            "the head does not move: the image stayed put while goals were sent; "
            "check the servos' power and torque, and that their controller takes the goals"
        )
    if stuck.any():
        name = ("first (pan)", "second (tilt)")[int(stuck.argmax())]
        raise CalibrationError(f"the {name} joint does not move the camera; check its servo and its limits")
    if abs(np.linalg.det(matrix)) < 0.7 * np.linalg.norm(matrix, axis=1).prod():
        raise CalibrationError("both joints move the image the same way; check that they are pan and tilt")
    if not model.misfit(misses) < _WORST_MISFIT:
        raise CalibrationError(
            f"the image does not move as the head was told to ({model.misfit(misses):.0%} is unexplained); "
            "keep the robot and most of the view still, and check that nothing else drives the head"
        )


def _level(body: Body, matrix: Floats) -> Floats:
    """The matrix that a level head would give: a tilted one pans its image less."""
    pan_joint = int(Mounting.explain(matrix.T + 1e-9 * np.eye(2)).swapped)
    tilt = body.joints[1 - pan_joint].sent.columns[0].mean() * body.has_tilt
    level = matrix.copy()
    level[pan_joint] /= max(0.3, math.cos(tilt))
    return level


def _measurement(
    body: Body,
    recording: Recording,
    model: SlideModel,
    servos: tuple[Servo, ...],
    lead: float,
    encoders: tuple[Encoder, ...],
    fits: list[Fit],
) -> Measurement:
    matrix, misses = model.solve(servos, lead)

    def spread(name: str) -> float:
        worst = max(max(fit.spreads.get(name, [0.0])[: 1 + body.has_tilt]) for fit in fits)
        return math.hypot(worst, _BIASES.get(name, 0.0))

    turns = model.turns(servos, lead)[model.known]
    # Slack and focal length trade against each other, as both scale the image's motion.
    travel = np.abs(turns).sum(axis=0).max() / 8  # [rad], of a typical move
    relative = math.hypot(misses.std() / np.linalg.norm(turns @ matrix), spread("slack") / (travel + 1e-9))
    calibration = Calibration(
        image_size=recording.image_size,
        slides=tuple(map(tuple, _level(body, matrix).tolist())),
        servos=servos,
        encoders=encoders,
        camera_delay=float(lead + recording.wait),
        has_tilt=body.has_tilt,
        misfit=min(0.99, model.misfit(misses)),
        uncertainty=Uncertainty(
            delay=math.hypot(spread("dead_time"), spread("extra")),
            natural_frequency=spread("natural_frequency"),
            damping=spread("damping"),
            slack=spread("slack"),
            focal_length=relative * float(np.linalg.norm(matrix, axis=1).mean()),
        ),
    )
    return Measurement(calibration, float(lead))
