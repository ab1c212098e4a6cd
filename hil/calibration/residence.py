"""The extruder's residence time, from the station's answers after steps of the blend."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import least_squares
from scipy.signal import lfilter

from hil.calibration.observed import Step
from hil.calibration.parameter import Fits, Parameter, counted, estimated, lasting_factor
from instruments.readings import Floats
from scenarios.scoring import Plot, Series
from twin.melt.extruder import STEP_S
from twin.melt.transport import VOID, FlowPath
from twin.melt.world import ExtruderWorld

LEAST_SCANS = 5
"""Before a step; after it, four times as many."""
LEAST_STEP_PCT, LEAST_STEP_SIGMAS = 2.5, 5.0
LEAST_RESIDENCES = 2.0
"""A step must be followed this long, or its tail would be missed."""
MOST_STEPS, MOST_STEPS_SHOWN, MOST_POINTS = 12, 4, 1000
SHAPE_SPREAD = 0.5
"""Assumed: of the logarithms of the mixed and wall volumes and the exchange, about the twin's own."""
WANDER_PCT, WANDER_S = 0.5, 600.0
"""Assumed: how far the answers wander in this time. It can pass for the tail, or hide it."""
USUAL = ExtruderWorld()
KEYS = ("hopper_kg", "hold_up_kg")


def fit_residence(steps: Sequence[Step]) -> tuple[Fits, Parameter]:
    """The world's keys, and the mean residence time from which they follow."""
    steps = sorted(filter(_is_clear, steps), key=lambda step: -abs(_rise_pct(step)))[:MOST_STEPS]
    if not steps:
        why_not = (
            f"it needs a step of {LEAST_STEP_PCT:g} wt % or more in the timeline, with sound scans before and after"
        )
        return _undetermined(Parameter("extruder.residence_s", why_not=why_not))

    # Lengths are in screw turns, so that steps at different speeds agree.
    rpm = steps[0].screw_rpm
    start = _logarithms(_scaled(USUAL, _half_time_s(steps[0]) / USUAL.residence_s(rpm)))

    def residuals(values: Floats) -> Floats:
        twins = _answers(_extruder(values), steps)
        misses = [_whitened(step, step.share_pct - twin) for step, twin in zip(steps, twins, strict=True)]
        return np.concatenate([*misses, (values - start)[1:] / SHAPE_SPREAD])

    def slopes(values: Floats) -> Floats:
        here = residuals(values)  # wide steps, because the twin moves the melt in parcels
        return np.transpose([residuals(values + each) - here for each in 0.01 * np.eye(len(values))]) / 0.01

    fit = least_squares(residuals, start, slopes, (start - 2.5, start + 2.5), ftol=1e-4, max_nfev=20)
    misses, fitted = fit.fun[:-3], _extruder(fit.x)
    data, prior = fit.jac[:-3], fit.jac[-3:]
    covariance = np.linalg.pinv(data.T @ data / (np.mean(misses**2) * lasting_factor(misses)) + prior.T @ prior)
    parts = np.exp(fit.x[:3]) / np.exp(fit.x[:3]).sum()
    residence_s = fitted.residence_s(rpm)
    relative = math.hypot(math.sqrt(parts @ covariance[:3, :3] @ parts), STEP_S / residence_s)

    basis = f"{counted(len(steps), 'step')} of the blend, at {rpm:g} rpm"
    residence = estimated(
        "extruder.residence_s", residence_s, relative * residence_s, basis, "the steps are too small for their noise"
    )
    if (followed_s := max(step.since_s[-1] for step in steps)) < LEAST_RESIDENCES * residence_s:
        why_not = f"no step was followed for more than {followed_s:.0f} s, and its tail needs longer; raise settle_s"
        residence = Parameter(residence.key, why_not=why_not)
    if not residence.is_determined:
        return _undetermined(residence)

    basis = f"the residence time, split as in the twin, at its {USUAL.output_g_rev:g} g a turn"
    parameters = [
        estimated(f"extruder.{key}", getattr(fitted, key), relative * getattr(fitted, key), basis, "", math.inf)
        for key in KEYS
    ]
    # The volumes trade against each other, so the shape is taken whole or not at all.
    sigmas = dict(zip(("mixed_pct", "wall_pct", "wall_exchange"), np.sqrt(np.diag(covariance))[1:], strict=True))
    why_not = "the steps do not tell the mixed volume from the layer on the wall"
    shape = [
        estimated(f"extruder.{key}", getattr(fitted, key), sigma * getattr(fitted, key), "the steps' shape", why_not)
        for key, sigma in sigmas.items()
    ]
    if not all(each.is_determined for each in shape):
        shape = [Parameter(each.key, why_not=each.why_not or why_not) for each in shape]
    twin = USUAL.model_copy(update={each.name: each.value for each in parameters + shape if each.is_determined})
    return Fits(parameters + shape, [_plot(steps[:MOST_STEPS_SHOWN], twin)]), residence


def _undetermined(residence: Parameter) -> tuple[Fits, Parameter]:
    return Fits([Parameter(f"extruder.{key}", why_not="it follows from residence_s") for key in KEYS]), residence


def _scatter_pct(step: Step) -> float:
    return max(float(np.median(np.abs(np.diff(step.share_pct)))) / 0.954, 1e-3)  # for Gaussian noise


def _whitened(step: Step, values: Floats) -> Floats:
    """The innovations of a Kalman filter for scatter on a random walk, in standard deviations."""
    scatter_pct = _scatter_pct(step)
    ratio = WANDER_PCT**2 * float(np.median(np.diff(step.since_s))) / WANDER_S / scatter_pct**2
    gain = (math.sqrt(ratio**2 + 4 * ratio) - ratio) / 2
    return lfilter([1, -1], [1, gain - 1], values, axis=0) * math.sqrt(1 - gain) / scatter_pct


def _rise_pct(step: Step) -> float:
    return float(step.share_pct[-LEAST_SCANS:].mean() - step.share_pct[step.since_s < 0].mean())


def _is_clear(step: Step) -> bool:
    if (step.since_s < 0).sum() < LEAST_SCANS or (step.since_s > 0).sum() < 4 * LEAST_SCANS:
        return False
    return abs(_rise_pct(step)) >= max(LEAST_STEP_PCT, LEAST_STEP_SIGMAS * _scatter_pct(step))


def _half_time_s(step: Step) -> float:
    done = (step.share_pct - step.share_pct[step.since_s < 0].mean()) / _rise_pct(step)
    after = step.since_s > 0
    return float(step.since_s[after][min((done[after] < 0.5).sum(), after.sum() - 1)])


def _scaled(world: ExtruderWorld, factor: float) -> ExtruderWorld:
    return world.model_copy(update={key: getattr(world, key) * factor for key in KEYS})


def _logarithms(world: ExtruderWorld) -> Floats:
    """Of the plug's, the mixed and the wall's mass, and the exchange."""
    mixed_kg, wall_kg = (world.hold_up_kg * pct / 100 for pct in (world.mixed_pct, world.wall_pct))
    return np.log([world.hopper_kg + world.hold_up_kg - mixed_kg - wall_kg, mixed_kg, wall_kg, world.wall_exchange])


def _extruder(logarithms: Floats) -> ExtruderWorld:
    """The hopper and the barrel are both plugs, so no step can tell them apart."""
    plug_kg, mixed_kg, wall_kg, exchange = np.exp(logarithms).tolist()
    hopper_kg = plug_kg * USUAL.hopper_kg / math.exp(_logarithms(USUAL)[0])
    hold_up_kg = plug_kg - hopper_kg + mixed_kg + wall_kg
    shape = {"mixed_pct": 100 * mixed_kg / hold_up_kg, "wall_pct": 100 * wall_kg / hold_up_kg}
    return USUAL.model_copy(
        update={"hopper_kg": hopper_kg, "hold_up_kg": hold_up_kg, "wall_exchange": exchange} | shape
    )


def _answers(world: ExtruderWorld, steps: Sequence[Step]) -> list[Floats]:
    """The twin's course after each step, between the levels that fit the answers best."""
    moved = [step.since_s * world.throughput_kg_s(step.screw_rpm) for step in steps]
    most_kg = max(each[-1] for each in moved)
    parcel_kg = max(world.throughput_kg_s(steps[0].screw_rpm) * STEP_S, most_kg / MOST_POINTS)
    path, arrived = FlowPath(world), [0.0]
    while len(arrived) * parcel_kg < most_kg:
        path.push({"new": parcel_kg}, lambda masses: 1.0)
        arrived.append(1 - path.mixed.get(VOID, 0) / sum(path.mixed.values()))
    answers = []
    for step, moved_kg in zip(steps, moved, strict=True):
        course = np.interp(moved_kg, np.arange(len(arrived)) * parcel_kg, arrived)
        design = np.column_stack([np.ones(len(course)), course])
        answers.append(design @ np.linalg.lstsq(_whitened(step, design), _whitened(step, step.share_pct))[0])
    return answers


def _plot(steps: Sequence[Step], world: ExtruderWorld) -> Plot:
    series = []
    for colour, (step, twin) in enumerate(zip(steps, _answers(world, steps), strict=True)):
        series.append(Series(f"step at {step.at_s:.0f} s", step.since_s, step.share_pct - twin[0], "points", colour))
        series.append(Series("", step.since_s, twin - twin[0], "line", colour))
    caption = "Points are the station's answers before any smoothing. Lines are the calibrated twin's transport."
    return Plot("extruder: steps of the blend", caption, (), "Time since the step (s)", "Change (wt %)", series)
