"""Results on standard output."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from hil.results import RunResult, ScenarioResult
from scenarios.metrics import shown, with_interval
from scenarios.scoring import Table

if TYPE_CHECKING:
    from hil.afterwards.comparing import Comparison
    from hil.bench.upkeep import Finding
    from hil.own_data.training import Trained
    from hil.studies.running import StudyResult

MOST_SUSPECTS = 5
_COLOURS = {"pass": "green", "ok": "green", "fail": "red", "error": "red", "worse": "red"}


def print_scenario(result: ScenarioResult) -> None:
    console = Console(soft_wrap=True)
    times = f"{shown(result.simulated_s)} s simulated in {shown(result.wall_s)} s"
    if result.header.get("is_real_time"):
        times = f"{shown(result.simulated_s)} s; {'; '.join(each['data_source'] for each in result.header['stations'])}"
    console.print(Text.assemble(_label(result.verdict), (result.name, "bold"), f"  {result.reason}  ({times})"))
    for outcome in result.outcomes:
        console.print(Text.assemble("  ", _label(outcome.status), f"{outcome.check.title}: {outcome.detail}"))
    _print_tables(console, [each for each in result.figures if isinstance(each, Table) and each.is_headline])


def print_study(result: StudyResult) -> None:
    console = Console(soft_wrap=True)
    console.print(Text(result.answer, "bold"))
    _print_tables(console, result.headlines)
    if result.unanswered:
        console.print(Text.assemble(_label("error"), f"{result.unanswered} of {result.runs} runs gave no answer"))
    console.print(Text(f"Wrote {result.table} and {result.report}"))


def _print_tables(console: Console, tables: Sequence[Table]) -> None:
    for table in tables:
        console.print(Text(f"\n  {table.title}", "bold"))
        for line in _aligned([table.columns, *table.rows]):
            console.print(Text(f"  {line}"))
    console.print()


def print_ending(result: RunResult) -> None:
    Console(soft_wrap=True).print(Text.assemble(_label(result.verdict), str(result.folder / "report.html")))


def print_trained(trained: Trained) -> None:
    print(f"Cross-validated {trained.figure_name} {with_interval(trained.figure)}, on {trained.data}")
    recalls = [
        (name, f"recall {with_interval(each)}, of {each.observations}") for name, each in trained.recalls.items()
    ]
    for line in _aligned(recalls):
        print(f"  {line}")
    print(f"The best of its {len(trained.members)} members: {trained.members[0]}")
    for each in trained.suspects[:MOST_SUSPECTS]:
        print(f"Suspect label: {each.sample} ({each.label}) {each.reason}")
    if (more := len(trained.suspects) - MOST_SUSPECTS) > 0:
        print(f"There are {more} more suspects")
    print(f"Wrote {trained.path} and {trained.report}")


def print_findings(findings: Sequence[Finding]) -> None:
    console = Console(soft_wrap=True)
    lines = _aligned([(each.role, each.device, each.state) for each in findings])
    for finding, line in zip(findings, lines, strict=True):
        console.print(Text.assemble(_label("error" if finding.problem else "ok"), line))
        for heading, text in (("problem", finding.problem), ("remedy", finding.remedy)):
            if text:
                console.print(Text(f"          {heading}: {text}"))


def print_comparison(comparison: Comparison) -> None:
    console = Console(soft_wrap=True)
    for scenario, group in groupby(comparison.differences, lambda each: each.scenario):
        own = sorted(group, key=lambda each: (not each.is_regression, each.margin is None))
        rows = [
            [
                *(each.metric, shown(each.baseline), shown(each.candidate), f"{each.candidate - each.baseline:+.3g}"),
                *("" if each.margin is None else shown(each.margin), str(each.seeds)),
            ]
            for each in own
        ]
        head, *lines = _aligned([[scenario, "baseline", "candidate", "change", "margin", "seeds"], *rows])
        console.print(Text(f"{'':8}{head}", "bold"))
        for each, line in zip(own, lines, strict=True):
            status = "" if each.margin is None else "worse" if each.is_regression else "ok"
            console.print(Text.assemble(_label(status), line))
        console.print()
    for status, notes in (("worse", comparison.failures), ("skipped", comparison.unpaired)):
        for note in notes:
            console.print(Text.assemble(_label(status), note))
    console.print(
        Text.assemble(_label("pass"), "no regression")
        if comparison.passed
        else Text.assemble(_label("fail"), "a regression")
    )


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]


def _label(status: str) -> Text:
    return Text(status.upper().ljust(8), f"bold {_COLOURS.get(status, 'yellow')}")
