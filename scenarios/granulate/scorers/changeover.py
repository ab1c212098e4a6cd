"""Whether changes were called clean at the right time, and how soon a steady residue was found."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from instruments.readings import Floats
from scenarios.granulate.scorers.feeds import Feed, read_feeds
from scenarios.granulate.settings import GranulateSettings
from scenarios.granulate.setup import RESIDUE_LEVELS_PCT
from scenarios.metrics import median, rate, with_interval
from scenarios.scoring import Figure, Findings, Plot, Recorded, Series, Table

GRACE_SCANS = 50
_FLOOR_PCT = 0.02  # of the logarithmic plots


@dataclass(frozen=True, eq=False)
class _Change:
    feed: Feed
    true_pct: Floats
    """The residue at each scan."""
    called_at: int | None
    """The scan that first called it clean."""
    clean_at: int
    """The first scan at which it was. Past the end if it never was."""

    @classmethod
    def of(cls, feed: Feed, settings: GranulateSettings) -> _Change:
        elapsed_s = [decision.time_s - feed.start_s for decision in feed.decisions]
        true_pct = np.interp(elapsed_s, feed.truth["elapsed_s"], feed.truth["residue_pct"])
        called_at = next((index for index, decision in enumerate(feed.decisions) if decision.data.get("clean")), None)
        return cls(feed, true_pct, called_at, int((true_pct >= settings.clean_below_pct).sum()))

    @property
    def delay_scans(self) -> float:
        return math.inf if self.called_at is None else self.called_at - self.clean_at


def score(recorded: Recorded, settings: GranulateSettings) -> Findings:
    watched = [(feed, feed.watch) for feed in read_feeds(recorded) if feed.watch]
    refusals = [bool(watch["refusal"]) for feed, watch in watched if not feed.shares_pct]
    accepted = [(feed, watch) for feed, watch in watched if not watch["refusal"]]
    changes = [_Change.of(feed, settings) for feed, _ in accepted if not feed.shares_pct]
    called_pct = [None if change.called_at is None else change.true_pct[change.called_at] for change in changes]
    scans_to_find = {
        level: [
            _scans_to_find(feed) for feed, watch in accepted if feed.shares_pct and _is_at(level, feed, watch["old"])
        ]
        for level in RESIDUE_LEVELS_PCT
    }
    metrics = {
        "changes.refused": rate(refusals),
        "changes.clean_too_early": rate([pct is not None and pct > settings.dirty_above_pct for pct in called_pct]),
        "changes.clean_in_time": rate([change.delay_scans <= GRACE_SCANS for change in changes]),
        "changes.residue_when_clean_pct": median([pct for pct in called_pct if pct is not None]),
        "residue.false_alarms": rate(np.isfinite(scans_to_find[0])),
        **{f"residue.scans_to_find_{level:g}_pct": median(scans_to_find[level]) for level in RESIDUE_LEVELS_PCT[1:]},
    }

    figures: list[Figure] = [_refused([watch for _, watch in watched if watch["refusal"]])]
    if called := [change for change in changes if change.called_at is not None]:
        typical = sorted(called, key=lambda change: change.delay_scans)[len(called) // 2]
        figures += [_calls(called, len(changes), settings), _fading(typical, settings)]
    if any(scans_to_find.values()):
        figures.append(_detection_table(scans_to_find))
    return Findings(metrics, figures)


def _is_at(level_pct: float, feed: Feed, old: str) -> bool:
    return math.isclose(feed.shares_pct.get(old, 0), level_pct)


def _scans_to_find(feed: Feed) -> float:
    return next(
        (n for n, decision in enumerate(feed.decisions, start=1) if decision.data.get("residue_found")), math.inf
    )


def _refused(watches: Sequence[Mapping[str, Any]]) -> Table:
    by_old: dict[str, set[str]] = defaultdict(set)
    for watch in watches:
        by_old[watch["old"]].add(f"{watch['new']} ({watch['refusal']})")
    rows = [[old, "; ".join(sorted(news))] for old, news in sorted(by_old.items())]
    caption = "The station made no call on these. An error is the one that it expects, in points." if rows else "None."
    columns = ["Residue of", "Cannot be gauged in"] * bool(rows)
    return Table("Pairs refused beforehand", caption, ["changes.refused", "refused"], columns, rows)


def _calls(called: Sequence[_Change], count: int, settings: GranulateSettings) -> Plot:
    delays = [change.delay_scans for change in called]
    true_pct = np.maximum([change.true_pct[change.called_at] for change in called], _FLOOR_PCT)
    series = [
        Series("a change", delays, true_pct, "points"),
        Series("too early", [min(delays) - 5, GRACE_SCANS], [settings.dirty_above_pct] * 2, "dashed"),
        Series("too late", [GRACE_SCANS] * 2, [true_pct.min() / 1.5, settings.dirty_above_pct], "dashed"),
    ]
    return Plot(
        "When changes were called clean",
        f"{len(called)} of {count} watched changes were called clean before the next one.",
        ["changes.clean_too_early"],
        f"Delay after the residue fell below {settings.clean_below_pct:g} % (scans)",
        "True residue at the call (% by mass)",
        series,
        log_y=True,
    )


def _fading(change: _Change, settings: GranulateSettings) -> Plot:
    feed, watch = change.feed, change.feed.watch or {}
    elapsed_s = np.array([decision.time_s - feed.start_s for decision in feed.decisions])
    single, recent = (
        np.maximum([decision.data.get(key, np.nan) for decision in feed.decisions], _FLOOR_PCT)
        for key in ("residue_pct", "recent_residue_pct")
    )
    series = [
        Series("one scan", elapsed_s, single, "points", colour=5),
        Series("recent mean", elapsed_s, recent, colour=0),
        Series("truth", elapsed_s, np.maximum(change.true_pct, _FLOOR_PCT), colour=6),
        Series("called clean", [elapsed_s[change.called_at]] * 2, [_FLOOR_PCT, 100], "dashed", colour=2),
        Series("must not be clean", elapsed_s[[0, -1]], [settings.dirty_above_pct] * 2, "dashed", colour=1),
    ]
    caption = f"From {watch['old']} to {watch['new']}, which had the median delay. The floor is {_FLOOR_PCT} %."
    title, illustrates = "Residue fading after a change", ["changes.clean_in_time", "clean"]
    return Plot(title, caption, illustrates, "Time since the change (s)", "Residue (% by mass)", series, log_y=True)


def _detection_table(scans_to_find: dict[float, list[float]]) -> Table:
    rows = [
        [
            f"{level:g}",
            str(len(scans)),
            with_interval(rate(np.isfinite(scans))),
            with_interval(median(scans)) if level else "",
        ]
        for level, scans in scans_to_find.items()
    ]
    return Table(
        "Scans needed to find a steady residue",
        "Over the pairs that were not refused. Anything found at 0 % is a false alarm.",
        ["residue.false_alarms", *(f"residue.scans_to_find_{level:g}_pct" for level in RESIDUE_LEVELS_PCT[1:])],
        ["Residue (% by mass)", "Feeds", "Share found", "Median scans"],
        rows,
        is_headline=True,
    )
