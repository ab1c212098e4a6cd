"""Whether foreign feeds raised the alarm, and known ones did not."""

from collections.abc import Sequence

import numpy as np

from scenarios.granulate.scorers.feeds import Feed, read_feeds, read_taught
from scenarios.granulate.scorers.spectra import described, reconstruction_plot
from scenarios.granulate.settings import GranulateSettings
from scenarios.metrics import rate
from scenarios.scoring import Figure, Findings, Plot, Recorded, Series, Table

SETTLING_SCANS = 7
"""Until then an alarm may still be the last feed's."""
MOST_LISTED = 40


def score(recorded: Recorded, settings: GranulateSettings) -> Findings:
    library = read_taught(recorded)
    feeds = [feed for feed in read_feeds(recorded) if feed.shares_pct and len(feed.sound) >= SETTLING_SCANS]
    known = [feed for feed in feeds if feed.is_known(library["names"])]
    unknown = [feed for feed in feeds if not feed.shares_pct.keys() <= set(library["names"])]
    triples = [feed for feed in feeds if len(feed.shares_pct) > 2 and feed.shares_pct.keys() <= set(library["names"])]

    def alarms(some: Sequence[Feed]) -> list[bool]:
        return [_alarmed(feed) for feed in some]

    def compositions(some: Sequence[Feed]) -> list[str]:
        return [str(sorted(feed.shares_pct)) for feed in some]

    metrics = {
        "foreign.rejected": rate(alarms(unknown + triples), compositions(unknown + triples)),
        "foreign.unknown_rejected": rate(alarms(unknown), compositions(unknown)),
        "foreign.triples_rejected": rate(alarms(triples), compositions(triples)),
        "foreign.false_alarms": rate(alarms(known)),
    }

    groups = {"taught, one or two": known, "untaught": unknown, "three taught": triples}
    series = [
        Series(label, np.linspace(0, 100, len(group)), np.sort([_median_misfit(feed) for feed in group]), "points")
        for label, group in groups.items()
        if group
    ]
    series.append(Series("threshold", [0, 100], [1, 1], "dashed", colour=6))
    caption = "Each point is a feed, at the median misfit of its scans. A scan above the threshold is rejected."
    figures: list[Figure] = [
        Plot(
            "Misfit",
            caption,
            ["foreign.rejected"],
            "Feeds, in order of misfit (%)",
            "Misfit (threshold = 1)",
            series,
            True,
        ),
        _listed(
            "Foreign feeds that were missed", [f for f in unknown + triples if not _alarmed(f)], "foreign.rejected"
        ),
        _listed("False alarms", [feed for feed in known if _alarmed(feed)], "foreign.false_alarms"),
    ]
    if caught := [feed for feed in unknown if _alarmed(feed)]:
        title, closest = "The closest untaught material that was caught", min(caught, key=_median_misfit)
        figures.append(reconstruction_plot(title, recorded, library, closest, ["foreign.unknown_rejected"]))
    return Findings(metrics, figures)


def _alarmed(feed: Feed) -> bool:
    return any(decision.data["foreign_alarm"] for decision in feed.sound[SETTLING_SCANS - 1 :])


def _median_misfit(feed: Feed) -> float:
    return float(np.median(np.clip([decision.data["misfit"] for decision in feed.sound], 0.01, 1e6)))


def _listed(title: str, feeds: Sequence[Feed], metric: str) -> Table:
    rows = [
        [
            f"{feed.start_s:.0f}",
            described(feed.shares_pct),
            described(feed.sound[-1].data["shares_pct"]),
            f"{_median_misfit(feed):.2g}",
        ]
        for feed in feeds[:MOST_LISTED]
    ]
    caption = f"{len(feeds)} in all." if feeds else "None."
    return Table(title, caption, [metric], ["Time (s)", "Fed", "Last answer", "Median misfit"] * bool(rows), rows)
