"""Reports, each one page that needs nothing else."""

from base64 import b64encode
from collections.abc import Sequence

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from hil.bench.file import BENCHES
from hil.reports.plots import image_url, is_wide
from hil.results import RunResult, ScenarioResult
from scenarios.checks import Outcome
from scenarios.metrics import shown, spoken_duration
from scenarios.scoring import Figure, Gallery, Table

MOST_STEPS_SHOWN = 40
REAL_TIME = {
    "hardware": "real devices",
    "served": "real drivers, talking to a served twin in real time",
    "mixed": "roles of more than one sort, in real time",
}


def page(run: RunResult) -> str:
    return rendered("page.html.jinja", run=run, placed=_placed, benches=BENCHES | REAL_TIME)


def rendered(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader("hil.reports", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {
        "shown": shown,
        "image_url": image_url,
        "jpeg_url": lambda jpeg: "data:image/jpeg;base64," + b64encode(jpeg).decode(),
        "duration": spoken_duration,
        "resolved": _resolved,
    }
    environment.tests["table"] = lambda figure: isinstance(figure, Table)
    environment.tests["gallery"] = lambda figure: isinstance(figure, Gallery)
    environment.tests["wide"] = is_wide
    return environment.get_template(template).render(**values)


def _placed(result: ScenarioResult) -> tuple[list[tuple[Outcome, list[Figure]]], Sequence[Figure]]:
    """Each check, failures first, with the figures that illustrate it; then the figures left over."""
    left, checks = list(result.figures), []
    for outcome in sorted(result.outcomes, key=lambda outcome: outcome.status != "fail"):
        own = [figure for figure in left if outcome.check.subject in figure.illustrates]
        left = [figure for figure in left if outcome.check.subject not in figure.illustrates]
        checks.append((outcome, own))
    return checks, left


def _resolved(result: ScenarioResult) -> str:
    stations = []
    for entry in result.header["stations"]:
        more = len(entry["timeline"]) - MOST_STEPS_SHOWN
        timeline = entry["timeline"][:MOST_STEPS_SHOWN] + [f"and {more} more steps, in the recording"] * (more > 0)
        stations.append({**entry, "timeline": timeline, "skipped_steps": len(entry["skipped_steps"])})
    stations += [{"line": line}] if (line := result.header.get("line")) else []
    return yaml.safe_dump(stations, sort_keys=False, default_flow_style=None, allow_unicode=True, width=110)
