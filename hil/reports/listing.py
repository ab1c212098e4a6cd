"""The text of `hil list`."""

from collections.abc import Mapping
from textwrap import fill

from hil.api import Contents
from scenarios.line.metrics import kinds as line_kinds

WIDTH = 110


def listing(contents: Contents) -> str:
    sections = {f"Suite {suite}": scenarios for suite, scenarios in contents.suites.items()}
    sections["Studies"] = contents.studies
    sections["Benches"] = contents.benches
    sections["Drivers"] = {name: ", ".join(kinds) for name, kinds in contents.drivers.items()}
    sections["Stations"] = {name: station.summary for name, station in contents.stations.items()}
    for name, station in contents.stations.items():
        sections[f"Roles of {name}"] = {role: each.kind.name for role, each in station.roles.items()}
        for index, (scorer_name, scorer) in enumerate(station.scorers.items()):
            when = f"with score: [{scorer_name}]" if index else "always"
            sections[f"Metrics of {name}, {when}"] = {metric: kind.meaning for metric, kind in scorer.metrics.items()}
        sections[f"Events of {name}"] = station.events
    sections["Metrics of a line"] = {name: kind.meaning for name, kind in line_kinds(True).items()}
    sections["Materials"] = {
        label: ", ".join(name for name, recipe in contents.materials.items() if recipe.standard == is_standard)
        for label, is_standard in (("standard", True), ("others", False))
    } | {"melt grades": ", ".join(contents.grades), "DMA grades": ", ".join(contents.dma_grades)}
    return "\n\n".join(f"{title}\n{_rows(rows)}" for title, rows in sections.items())


def _rows(rows: Mapping[str, str]) -> str:
    width = max(map(len, rows), default=0) + 4
    return "\n".join(
        fill(
            text,
            WIDTH,
            initial_indent=f"  {name}".ljust(width),
            subsequent_indent=" " * width,
            break_on_hyphens=False,
        )
        for name, text in rows.items()
    )
