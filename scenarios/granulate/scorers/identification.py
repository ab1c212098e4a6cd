"""How well steady feeds were named."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import takewhile

import numpy as np

from scenarios.granulate.scorers.feeds import Feed, read_feeds, read_taught
from scenarios.granulate.scorers.spectra import MOST_NAMED_LINES, library_plot, reconstruction_plot
from scenarios.granulate.settings import GranulateSettings
from scenarios.granulate.setup import main_material
from scenarios.metrics import Metric, mean_error, rate
from scenarios.scoring import Figure, Findings, Matrix, Plot, Recorded, Series

MOST_FEEDS_OVER_TIME = 12


def score(recorded: Recorded, settings: GranulateSettings) -> Findings:
    library, feeds = read_taught(recorded), read_feeds(recorded)
    known = [feed for feed in feeds if feed.is_known(library["names"]) and feed.sound]
    answers = [(feed, decision.data["shares_pct"] or {}) for feed in known for decision in feed.sound]
    flags = [(bool(decision.data["fault"]), feed.start_s) for feed in feeds for decision in feed.decisions]
    means = [_mean_shares_pct(feed) for feed in known]
    metrics = {
        "flagged": rate([is_flagged for is_flagged, _ in flags], [start_s for _, start_s in flags]),
        "error": _error(answers),
        "major_error": rate(
            [not named or main_material(named) not in feed.shares_pct for feed, named in answers],
            [feed.start_s for feed, _ in answers],
        ),
        "share_error_pct": mean_error(
            [_misplaced_pct(feed.shares_pct, mean) for feed, mean in zip(known, means, strict=True)]
        ),
    }

    figures: list[Figure] = [library_plot(library, ["flagged"])] if library["names"] else []
    if known:
        blend = min(known, key=lambda feed: max(feed.shares_pct.values()))
        figures += [
            _confusion(library["names"], answers),
            _over_time(feeds),
            reconstruction_plot("A scan and its reconstruction", recorded, library, blend, ["error"]),
        ]
    return Findings(metrics, figures, {name: _error(answers, name) for name in library["names"]})


def _error(answers: Sequence[tuple[Feed, Mapping[str, float]]], material: str | None = None) -> Metric | None:
    """Over all the feeds, or those that hold this material."""
    own = [(feed, named) for feed, named in answers if material is None or material in feed.shares_pct]
    return rate([named.keys() != feed.shares_pct.keys() for feed, named in own], [feed.start_s for feed, _ in own])


def _mean_shares_pct(feed: Feed) -> Mapping[str, float]:
    named = [decision.data["shares_pct"] for decision in feed.sound if decision.data["shares_pct"]]
    totals: Counter[str] = Counter()
    for shares_pct in named:
        totals.update(shares_pct)
    return {name: total / len(named) for name, total in totals.items()}


def _misplaced_pct(true_pct: Mapping[str, float], named_pct: Mapping[str, float]) -> float:
    """For the right pair this is the error of either share. A feed that is always rejected scores 100."""
    return sum(max(0, pct - named_pct.get(name, 0)) for name, pct in true_pct.items())


def _confusion(names: Sequence[str], answers: Sequence[tuple[Feed, Mapping[str, float]]]) -> Matrix:
    counts = np.zeros((len(names), len(names) + 1))
    for feed, named in answers:
        answer = main_material(named) if named else None
        # In a blend either material may rightly have the most pellets under the spot.
        fed = answer if answer in feed.shares_pct else main_material(feed.shares_pct)
        counts[names.index(fed), names.index(answer) if answer else -1] += 1
    caption = f"The main material named in each of {len(answers)} scans of steady feeds, as a share of its row."
    shares_pct = 100 * counts / counts.sum(axis=1, keepdims=True).clip(1)
    return Matrix(
        "Confusion", caption, ["major_error"], "Fed", "Named", "Scans (%)", names, [*names, "rejected"], shares_pct
    )


def _over_time(feeds: Sequence[Feed]) -> Plot:
    """A stretch of steady feeds, from the first blend if there is one."""
    first = max(range(len(feeds)), key=lambda index: min(len(feeds[index].shares_pct), 2))
    feeds = list(takewhile(lambda feed: feed.shares_pct, feeds[first : first + MOST_FEEDS_OVER_TIME]))
    names: list[str] = []
    for count, feed in enumerate(feeds):
        names += [name for name in feed.shares_pct if name not in names]
        if len(names) >= MOST_NAMED_LINES - 1:
            feeds = feeds[: count + 1]
            break
    series = []
    for colour, name in enumerate(names):
        own = [feed for feed in feeds if name in feed.shares_pct and feed.decisions]
        true = [(t, feed.shares_pct[name]) for feed in own for t in (feed.start_s, feed.decisions[-1].time_s, np.nan)]
        named = [
            (d.time_s, pct) for feed in feeds for d in feed.sound if (pct := (d.data["shares_pct"] or {}).get(name))
        ]
        series += [
            Series(name, [t for t, _ in true], [pct for _, pct in true], "line", colour),
            Series("", [t for t, _ in named], [pct for _, pct in named], "points", colour),
        ]
    caption = (
        "Lines are the truth and points are single scans. A scan sees only a few "
        "dozen pellets, so its shares scatter. A rejected scan has no point."
    )
    return Plot("Shares over time", caption, ["share_error_pct"], "Time (s)", "Share by mass (%)", series)
