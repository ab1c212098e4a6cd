"""Which lots were held, and what each pellet was taken for."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from algorithms.dma.traces import on_grid
from instruments.readings import Floats
from scenarios.dma.metrics import BAD_KINDS
from scenarios.dma.scorers.pellets import Pellet, read_pellets
from scenarios.dma.settings import DmaSettings
from scenarios.metrics import Metric, exactly, rate, shown, with_interval
from scenarios.safety import left_on
from scenarios.scoring import Figure, Findings, Plot, Recorded, Series, Table

MOST_ROWS = 24

Data = Mapping[str, Any]


def score(recorded: Recorded, settings: DmaSettings) -> Findings:
    pellets, references = read_pellets(recorded), {data["grade"]: data for _, _, data in recorded.messages("reference")}
    lots = {data["lot"]: data for _, _, data in recorded.messages("truth/lot")}
    verdicts = [(lots[data["lot"]], data) for _, _, data in recorded.messages("verdict")]
    taught = {reference["group"] for reference in references.values()}

    def of_pellets(is_counted: Callable[[Pellet], bool], is_hit: Callable[[Pellet, Data], bool]) -> Metric | None:
        own = [(pellet, pellet.answer) for pellet in pellets if pellet.answer and is_counted(pellet)]
        return rate([is_hit(*each) for each in own], [pellet.lot for pellet, _ in own])

    def held(*kinds: str) -> Metric | None:
        return rate([verdict["is_held"] for lot, verdict in verdicts if lot["kind"] in kinds])

    metrics = {
        "group_error": of_pellets(lambda each: each.group in taught, lambda each, said: said["group"] != each.group),
        "grade_error": of_pellets(lambda each: each.kind == "good", lambda each, said: said["grade"] != each.grade),
        "untaught_rejected": of_pellets(lambda each: each.group not in taught, lambda _, said: not said["group"]),
        "lots.bad_held": held(*BAD_KINDS),
        **{f"lots.{kind}_held": held(kind) for kind in ("good", *BAD_KINDS)},
        "lots.untested": exactly(len(lots) - len(verdicts), len(lots)),
        "sweeps.flagged": exactly(sum(bool(pellet.fault) for pellet in pellets), len(pellets)),
        "sweeps.spoilt_answered": exactly(sum(each.is_spoilt and bool(each.answer) for each in pellets), len(pellets)),
        "safety.left_on": left_on(recorded),
    }
    figures: list[Figure] = []
    if len(verdicts) > MOST_ROWS:
        rows = [
            [kind.replace("_", " "), str(metric.count), with_interval(metric)]
            for kind in ("good", *BAD_KINDS)
            if (metric := held(kind))
        ]
        figures.append(
            Table(
                "Lots held", "By what each really was.", ["lots.bad_held"], ["Lots", "Count", "Held (95 %)"], rows, True
            )
        )
    figures += [_verdicts(verdicts)] if verdicts else []
    for kind in BAD_KINDS:
        for lot, verdict in [each for each in verdicts if each[0]["kind"] == kind and each[1]["is_held"]][:1]:
            own = [pellet for pellet in pellets if pellet.lot == lot["lot"]]
            figures += _against_reference(lot, verdict, own, references[lot["deliver"]]["band"], settings.grid_c)
    if flagged := [[pellet.lot, pellet.fault] for pellet in pellets if pellet.fault][:MOST_ROWS]:
        caption = "Another pellet was taken for each."
        figures.append(Table("Flagged sweeps", caption, ["sweeps.flagged", "sweep_flagged"], ["Lot", "Cause"], flagged))
    figures += [_taught(references, settings.grid_c)] if references else []
    by_grade = {
        grade: of_pellets(partial(_is_good, grade), lambda each, said: said["grade"] != each.grade)
        for grade in references
    }
    return Findings(metrics, figures, by_grade)


def _is_good(grade: str, pellet: Pellet) -> bool:
    return pellet.kind == "good" and pellet.grade == grade


def _truth(lot: Data) -> str:
    parts = [lot["holds"]] if lot["holds"] not in (None, lot["deliver"]) else []
    parts += [f"{lot['water_pct']:.1f} % water"] if lot["water_pct"] else []
    parts += [f"{lot['contamination_pct']:g} % {lot['contaminant']}"] if lot["contaminant"] else []
    return ", ".join(parts) or "as declared"


def _verdicts(verdicts: Sequence[tuple[Data, Data]]) -> Table:
    wrong_first = sorted(
        verdicts, key=lambda each: (each[1]["is_held"] != (each[0]["kind"] == "good"), not each[1]["is_held"])
    )
    rows = [
        [
            *(lot["lot"], lot["deliver"], _truth(lot), "held" if verdict["is_held"] else "released"),
            *("" if verdict["score"] is None else shown(verdict["score"]), verdict["reason"]),
        ]
        for lot, verdict in wrong_first[:MOST_ROWS]
    ]
    columns = ["Lot", "Declared", "Truth", "Verdict", "Score", "Reason"]
    caption = f"{len(rows)} of {len(verdicts)} lots, with the wrong verdicts first and then the held ones."
    return Table("Verdicts", caption, ["lots.good_held", "lots.bad_held", "lot_held"], columns, rows)


def _against_reference(lot: Data, verdict: Data, pellets: Sequence[Pellet], band: Floats, grid_c: Floats) -> list[Plot]:
    traces = [on_grid(pellet.sweep, grid_c)[1] for pellet in pellets if pellet.sweep and pellet.answer]
    series = [Series("pellets", grid_c, tan_delta, colour=1) for tan_delta in traces]
    series += [Series("approved, 5 to 95 %", grid_c, band[edge, 1], "dashed", 0) for edge in (0, 2)]
    title = f"Lot {lot['lot']}, declared {lot['deliver']}; the truth is {_truth(lot)}"
    about, x_label = [f"lots.{lot['kind']}_held", "lots.bad_held"], "Temperature (°C)"
    plots = [Plot(title, f"Held, since {verdict['reason']}.", about, x_label, "tan δ (dimensionless)", series)]
    if verdict["deviations"] is not None:
        at_c, stiffness, tan_delta = verdict["deviations"]
        series = [Series("stiffness", at_c, stiffness), Series("tan δ", at_c, tan_delta)]
        caption = (
            "From the approved reference, once holder, mass and lag are allowed for. A good pellet stays within 3."
        )
        y_label = "Difference (standard deviations)"
        plots.append(Plot(f"Where lot {lot['lot']} differs", caption, about, x_label, y_label, series))
    return plots


def _taught(references: Mapping[str, Data], grid_c: Floats) -> Plot:
    firsts: dict[str, Floats] = {}
    for reference in references.values():
        firsts.setdefault(reference["group"], reference["band"][1, 0])
    series = [
        Series(group, grid_c, storage, "dashed" if index >= 8 else "line")
        for index, (group, storage) in enumerate(firsts.items())
    ]
    caption = "The median of each group's first grade, with its holder."
    return Plot(
        "What was taught", caption, ["group_error"], "Temperature (°C)", "Storage stiffness (N/mm)", series, True
    )
