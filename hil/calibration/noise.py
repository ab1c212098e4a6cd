"""Read and shot noise: the variance of what neither light nor the pixels' own patterns explain, against the level."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander

from hil.calibration.dark import ROUNDING, Dark
from hil.calibration.observed import Reading, Sensor
from hil.calibration.parameter import WIDEST, Fits, Parameter, counted, estimated
from instruments.readings import Floats
from scenarios.referencing import MIN_PIXELS
from scenarios.scoring import Plot, Series
from twin.physics.detector import Detector

MOST_AVERAGES = 30
"""More leave a dark too little noise to be seen through the rounding."""
MOST_PAIRS, MOST_SCANS, LEAST_SCANS = 200, 400, 60
OUTLIER = 25.0
"""A square this many times its variance is a cosmic ray."""
EDGE_MARGIN = 1.03
HIDDEN_SIGNAL = 0.02
"""Of the scans' variance at the highest level: changes of the sample that are too weak to be told from noise."""
BINS = 12
FAR_FROM_TWIN, WIDEST_WHEN_FAR = 10.0, 0.5
"""A rough full well serves better than the twin's own, if that is this many times too large."""


class _Squares(NamedTuple):
    """Each square's expectation is `read` times the read variance, plus `shot` times counts_per_e, plus `rounding`."""

    squares: Floats
    read: Floats
    shot: Floats
    rounding: Floats


def fit_noise(sensor: Sensor, dark: Dark, detector: Detector, has_speckle: bool) -> Fits:
    """With speckle the samples are left out, because it would pass for the detector's noise."""
    keys = f"{sensor.role}.read_noise_counts", f"{sensor.role}.full_well_e"
    pairs = list(_pairs(sensor, dark))
    blocks = [] if has_speckle else list(_blocks(sensor))
    if not (pairs or blocks):
        why_not = f"it needs repeated darks or whites, or {LEAST_SCANS} scans of samples"
        return Fits([Parameter(key, why_not=why_not) for key in keys])

    noise: Floats = np.array([detector.read_noise_counts**2, detector.counts_per_e])
    if pairs:
        noise = _regress(_joined(pairs), noise)[0]
    for _ in range(4 if blocks else 1):  # what counts as signal depends on the noise
        data = _joined([*pairs, *(_unexplained(block, dark, noise) for block in blocks)])
        noise, covariance = _regress(data, noise)
    levels, variances, errors = _binned(data, noise)
    # A real detector may not follow a straight line, and then its slope is less certain.
    misfit = np.sum(((variances - noise[0] - noise[1] * levels) / errors) ** 2) / max(len(levels) - 2, 1)
    sigma = np.sqrt(np.diag(covariance) * max(float(misfit), 1))
    sigma[0] = math.hypot(sigma[0], ROUNDING)  # below a count, rounding is no longer a noise of its own
    if blocks:
        highest = float(np.quantile(data.shot / data.read, 0.95))
        sigma = np.hypot(sigma, HIDDEN_SIGNAL * np.array([noise[0], noise[0] / max(highest, 1) + noise[1]]))

    sources = [f"{counted(len(pairs), 'pair')} of references"] * bool(pairs)
    basis = " and ".join(sources + [f"{sum(map(len, blocks))} scans"] * bool(blocks))
    read, full_well_e = math.sqrt(noise[0]), detector.full_scale_counts / noise[1]
    parameters = [
        estimated(keys[0], read, sigma[0] / 2 / read, basis, "too few readings, or too little noise for whole counts"),
        estimated(
            keys[1],
            full_well_e,
            full_well_e * sigma[1] / noise[1],
            f"the rise of the variance with the level, in {basis}",
            "shot noise is too small a part of the noise in these readings; more whites would show it",
            WIDEST_WHEN_FAR if FAR_FROM_TWIN * full_well_e < detector.full_well_e else WIDEST,
        ),
    ]
    read_counts = parameters[0].value or detector.read_noise_counts
    well_e = parameters[1].value or detector.full_well_e
    twin = read_counts**2 + detector.full_scale_counts / well_e * levels
    return Fits(parameters, [_plot(sensor.role, levels, variances, twin)])


def _pairs(sensor: Sensor, dark: Dark) -> Iterator[_Squares]:
    """Each dark against the last of its exposure, and each white against the best one of its batch."""
    darks = sorted((each for each in sensor.of("dark") if each.averages <= MOST_AVERAGES), key=_exposure)
    pairs = [(first, second) for first, second in pairwise(darks) if first.integration_s == second.integration_s]
    best = {each.batch: each for each in sorted(sensor.of("white"), key=_exposure)}
    pairs = pairs[::2][:MOST_PAIRS]
    # A table does not say that nothing was moved between its whites.
    whites = [each for each in sensor.of("white") if sensor.is_recorded and best[each.batch] is not each]
    for first, second in pairs + [(each, best[each.batch]) for each in whites[:MOST_PAIRS]]:
        seen = np.isfinite(first.counts + second.counts + dark.offset_counts)
        if seen.sum() < MIN_PIXELS:
            continue
        levels = [dark.above_offset(each)[seen] for each in (first, second)]
        ratio = first.integration_s / second.integration_s
        # The lamp changes smoothly across the spectrum, and the temperature scales the dark current.
        free = [np.ones(len(levels[0])), dark.counts_s[seen]]
        if first.kind == "white":
            free += list(levels[1] * legvander(np.linspace(-1, 1, len(levels[0])), 3).T)
        basis = np.linalg.qr(np.transpose(free))[0]
        difference = levels[0] - ratio * levels[1]
        left = 1 - (basis**2).sum(axis=1)
        weights = 1 / first.averages, ratio**2 / second.averages
        yield _Squares(
            (difference - basis @ (basis.T @ difference)) ** 2,
            left * sum(weights),
            left * (weights[0] * levels[0].clip(0) + weights[1] * levels[1].clip(0)),
            left * ROUNDING * (1 + ratio**2),
        )


def _exposure(reading: Reading) -> tuple[float, int]:
    return reading.integration_s * reading.averages, reading.averages


def _blocks(sensor: Sensor) -> Iterator[Sequence[Reading]]:
    """Scans that have the same pixels."""
    groups: dict[bytes, list[Reading]] = {}
    for reading in sensor.of("sample"):
        groups.setdefault(np.isnan(reading.counts).tobytes(), []).append(reading)
    for group in groups.values():
        if len(group) >= LEAST_SCANS:
            yield [group[i] for i in np.linspace(0, len(group) - 1, min(len(group), MOST_SCANS)).astype(int)]


def _unexplained(scans: Sequence[Reading], dark: Dark, noise: Floats) -> _Squares:
    """What is left without the principal components that stand above those of pure noise."""
    seen = np.isfinite(scans[0].counts + dark.offset_counts)
    counts = np.array([each.counts[seen] for each in scans], float)
    share = np.ones_like(counts) / [[each.averages] for each in scans]
    terms = [share, share * (counts - dark.offset_counts[seen]).clip(0), np.full_like(counts, ROUNDING)]
    variance = noise[0] * terms[0] + noise[1] * terms[1] + terms[2]
    scale = variance.mean(axis=1, keepdims=True)
    scale = scale * (variance / scale).mean(axis=0)
    left, singular, right = np.linalg.svd(counts / np.sqrt(scale), full_matrices=False)
    rank = 0
    while rank < 0.9 * len(singular) and singular[rank] > EDGE_MARGIN * np.sqrt(np.subtract(counts.shape, rank)).sum():
        rank += 1
    rest = (left[:, rank:] * singular[rank:]) @ right[rank:]
    # Removing components removes a known part of the noise too.
    rows, columns = ((np.eye(len(each)) - each @ each.T) ** 2 for each in (left[:, :rank], right[:rank].T))
    return _Squares(rest.ravel() ** 2, *((rows @ (term / scale) @ columns).ravel() for term in terms))


def _joined(parts: Sequence[_Squares]) -> _Squares:
    data = _Squares(*map(np.concatenate, zip(*parts, strict=True)))
    return _Squares(*(column[data.read > 0] for column in data))


def _regress(data: _Squares, start: Floats) -> tuple[Floats, Floats]:
    """Maximum likelihood for squares of Gaussian noise, with the covariance."""
    design, noise = np.column_stack([data.read, data.shot]), start
    for step in range(8):
        expected = design @ noise + data.rounding
        kept = data.squares < OUTLIER * expected if step > 1 else slice(None)
        weighted, target = (design / expected[:, None])[kept], ((data.squares - data.rounding) / expected)[kept]
        inverse = np.linalg.inv(weighted.T @ weighted + 1e-12 * np.eye(2))
        noise = np.maximum(inverse @ weighted.T @ target, [1e-6, 1e-9])
    return noise, inverse * max(float(np.mean((target - weighted @ noise) ** 2)), 2)


def _binned(data: _Squares, noise: Floats) -> tuple[Floats, Floats, Floats]:
    """Levels, the variance of one exposure at each, and its standard error."""
    level = data.shot / data.read
    expected = noise[0] * data.read + noise[1] * data.shot + data.rounding
    kept = data.squares < OUTLIER * expected
    weight = (kept * (data.read / expected) ** 2).astype(float)
    bins = (level / (np.quantile(level, 0.999) + 1e-9) * BINS).astype(int).clip(0, BINS - 1)
    total = np.bincount(bins, weight)
    is_filled = total > 0
    levels, variances = (
        np.bincount(bins, weight * each)[is_filled] / total[is_filled]
        for each in (level, (data.squares - data.rounding) / data.read)
    )
    return levels, variances, np.sqrt(2 / total[is_filled])


def _plot(role: str, levels: Floats, variances: Floats, twin: Floats) -> Plot:
    return Plot(
        f"{role}: noise",
        "The standard deviation of one exposure. The twin's is its read noise with the shot noise of its full well.",
        (),
        "Counts above the offset",
        "Noise (counts)",
        [
            Series("measured", levels, np.sqrt(variances.clip(0)), "points"),
            Series("twin", levels, np.sqrt(twin)),
        ],
    )
