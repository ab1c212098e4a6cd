"""A shift's scrap, what its stations caught, and where each lot went."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from scenarios.line.scorers.ledger import ledger_of, lots_in_orders, totals_kg, unaccounted_kg
from scenarios.line.scorers.problems import Problem, is_bad, problems_of
from scenarios.line.scorers.timeline import scrap_curve, timeline
from scenarios.metrics import exactly, rate, shown, spoken_duration
from scenarios.scoring import Findings, Recorded, Table

PLACES = {
    "delivered": "Delivered",
    "good": "Good",
    "diverted": "Diverted",
    "off_spec": "Off spec",
    "held": "Held",
    "waiting": "Waiting",
    "feeder": "Feeder",
    "extruder": "Extruder",
    "sampled": "Sampled",
}
MOST_ROWS = 60
LEAST_LISTED_KG = 5e-4


def outcome_of(recorded: Recorded) -> dict[str, Any]:
    """What is kept of a shift that was repeated without a station."""
    return {"kg": totals_kg(ledger_of(recorded)), "problems": problems_of(recorded), "scrap": scrap_curve(recorded)}


def score(recorded: Recorded) -> Findings:
    if not (closing := next(recorded.messages("truth/stock"), None)):
        return Findings()
    ledger, outcome = ledger_of(recorded), outcome_of(recorded)
    repeats = {data["station"]: data for _, _, data in recorded.messages("without")}
    good_lots = {data["lot"] for _, _, data in recorded.messages("truth/lot") if not is_bad(data)}
    held = {data["subject"] for _, _, data in recorded.messages("action") if data["action"] == "hold"}
    waits_s = [data["waited_s"] for _, time_s, data in recorded.messages("truth/job") if time_s > 0]
    metrics = {
        **{f"{fate}_kg": exactly(kg, 1) for fate, kg in outcome["kg"].items()},
        **{f"scrap_without_{station}_kg": exactly(each["kg"]["scrap"], 1) for station, each in repeats.items()},
        "mass_error_kg": exactly(max(abs(unaccounted_kg(places)) for places in ledger.values()), len(ledger)),
        "caught": rate([bool(problem.station) for problem in outcome["problems"]]),
        "good_lots_held": exactly(len(held & good_lots), len(good_lots) - 1),
        "starved_s": exactly(closing.data["starved_s"], 1),
        "operator_wait_s": exactly(max(waits_s, default=0), len(waits_s)),
    }
    shifts = {"as it ran": outcome} | {f"without {station}": each for station, each in repeats.items()}
    figures = [
        timeline(recorded, shifts, closing.time_s),
        *_catches(shifts),
        _scrap(shifts),
        _lots(ledger),
        _orders(recorded),
    ]
    return Findings(metrics, figures)


def _catches(shifts: Mapping[str, Mapping[str, Any]]) -> Iterator[Table]:
    def spoken(problem: Problem | None) -> str:
        if problem is None:
            return ""
        return (
            f"{problem.station}, after {spoken_duration(problem.caught_s - problem.at_s)}"
            if problem.station
            else "missed"
        )

    found: Sequence[Sequence[Problem]] = [[Problem(*each) for each in shift["problems"]] for shift in shifts.values()]
    rows = []
    for problem in found[0][:MOST_ROWS]:
        alike = ([each for each in own if each.words == problem.words] for own in found)
        nearest = (min(own, key=lambda each: abs(each.at_s - problem.at_s), default=None) for own in alike)
        rows.append([f"{problem.at_s / 3600:.2f}", problem.words, *map(spoken, nearest)])
    if rows:
        caption = "A lot counts from when it was first fed or, if it never was, from its arrival."
        yield Table(
            "Who caught what", caption, ["caught"], ["At (h)", "What", *map(str.capitalize, shifts)], rows, True
        )


def _scrap(shifts: Mapping[str, Mapping[str, Any]]) -> Table:
    keys = {"scrap": "Scrap", "diverted": "Diverted", "off_spec": "Kept, but off spec", "good": "Good"}
    rows = [[name, *(f"{shift['kg'][key]:.2f}" for key in keys)] for name, shift in shifts.items()]
    caption = "Each repeat has the same lots, orders, faults and models. A held lot is no scrap, since it goes back."
    return Table("Output in kg", caption, ["scrap_kg"], ["The shift", *keys.values()], rows, True)


def _lots(ledger: Mapping[str, Mapping[str, float]]) -> Table:
    rows = [
        [lot, *(shown(own[place]) if own.get(place, 0) > 1e-6 else "" for place in PLACES)]
        for lot, own in ledger.items()
    ]
    caption = "At the end of the shift. 'start-up' is what was in the extruder at its beginning."
    return Table("Where each lot went, in kg", caption, ["mass_error_kg"], ["Lot", *PLACES.values()], rows[:MOST_ROWS])


def _orders(recorded: Recorded) -> Table:
    rows = [
        [
            str(order + 1),
            f"{sum(lots.values()):.2f}",
            ", ".join(f"{lot} {kg:.3f}" for lot, kg in lots.most_common() if kg >= LEAST_LISTED_KG),
        ]
        for order, lots in lots_in_orders(recorded).items()
    ]
    caption = "The recording has this for each minute of output, under truth/line.parcel."
    return Table(
        "The lots in each order", caption, ["mass_error_kg"], ["Order", "Kept (kg)", "Lots (kg)"], rows[:MOST_ROWS]
    )
