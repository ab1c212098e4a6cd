"""How well blends were named, apart by how alike their two granulates look."""

from scenarios.granulate.metrics import LOOK_WORDS
from scenarios.granulate.scorers.feeds import read_feeds
from scenarios.granulate.settings import GranulateSettings
from scenarios.metrics import rate, with_interval
from scenarios.scoring import Findings, Recorded, Table


def score(recorded: Recorded, settings: GranulateSettings) -> Findings:
    pairs = next((message.data for message in recorded.messages("truth/looks")), {})
    look_of = {frozenset(pair): look for look, own in pairs.items() for pair in own}
    answers: dict[str, list[tuple[bool, float]]] = {}
    for feed in read_feeds(recorded):
        if look := look_of.get(frozenset(feed.shares_pct)):
            # If all its scans are flagged they count as wrong, or a sensor that sees nothing would look perfect.
            named = [decision.data.get("shares_pct") or {} for decision in feed.sound or feed.decisions]
            answers.setdefault(look, []).extend((each.keys() != feed.shares_pct.keys(), feed.start_s) for each in named)
    errors = {look: rate(*zip(*own, strict=True)) for look in LOOK_WORDS if (own := answers.get(look))}
    metrics = {f"looks.{look}_error": error for look, error in errors.items()}
    rows = [[LOOK_WORDS[look], str(len(pairs[look])), with_interval(error)] for look, error in errors.items()]
    caption = "The share of scans of a blend that did not name both of its granulates."
    table = Table("Look-alikes", caption, list(metrics), ["Blends of", "Pairs", "Wrong (95 %)"], rows, True)
    absent = {f"looks.{look}_error": "no such pair is taught" for look in LOOK_WORDS if pairs and look not in pairs}
    return Findings(metrics, [table] * bool(rows), inapplicable=absent)
