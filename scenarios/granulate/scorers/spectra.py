"""Figures of spectra."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.optimize import nnls

from instruments.readings import Floats
from scenarios.granulate.scorers.feeds import Feed, spectra_at
from scenarios.scoring import Plot, Recorded, Series

MOST_NAMED_LINES = 8


def library_plot(library: Mapping[str, Any], illustrates: Sequence[str]) -> Plot:
    is_named = len(library["names"]) <= MOST_NAMED_LINES
    lines = [
        _line(name * is_named, library, mean)
        for name, mean in zip(library["names"], library["reflectance"], strict=True)
    ]
    caption = f"The mean scan of each of the {len(lines)} taught materials, against the white reference."
    return Plot("The library", caption, illustrates, "Wavelength (nm)", "Reflectance (fraction)", lines)


def reconstruction_plot(
    title: str, recorded: Recorded, library: Mapping[str, Any], feed: Feed, illustrates: Sequence[str]
) -> Plot:
    """The feed's scan of median misfit."""
    decision = sorted(feed.sound, key=lambda each: each.data["misfit"])[len(feed.sound) // 2]
    scan, pair = next(spectra_at(recorded, {decision.time_s})).reflectance[0], decision.data["best_pair"]
    lines = [_line("scan", library, scan)]
    caption = f"Fed {described(feed.shares_pct)}. Answer: {described(decision.data['shares_pct'])}."
    if pair:
        means = library["reflectance"][[library["names"].index(name) for name in pair]]
        sensor_index = library["axis"]["sensor_index"]
        sensors = (sensor_index == each for each in np.unique(sensor_index))
        fitted = np.concatenate([nnls(means.T[points], scan[points])[0] @ means[:, points] for points in sensors])
        lines += [
            _line("best pair", library, fitted, "dashed"),
            _line("difference x 10", library, 10 * (scan - fitted)),
        ]
        caption += f" The dashed line fits the mean scans of {' and '.join(pair)} to each sensor."
    return Plot(title, caption, illustrates, "Wavelength (nm)", "Reflectance (fraction)", lines)


def described(shares_pct: Mapping[str, float] | None) -> str:
    if not shares_pct:
        return "rejected"
    return " + ".join(f"{pct:.3g} % {name}" for name, pct in sorted(shares_pct.items(), key=lambda item: -item[1]))


def _line(label: str, library: Mapping[str, Any], values: Floats, style: Any = "line") -> Series:
    """With a gap between the sensors, whose ranges overlap."""
    seams = np.flatnonzero(np.diff(library["axis"]["sensor_index"])) + 1
    return Series(
        label, np.insert(library["axis"]["wavelength_nm"], seams, np.nan), np.insert(values, seams, np.nan), style
    )
