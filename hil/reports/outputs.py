"""summary.json, junit.xml and report.html."""

import json
import math
import re
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hil.reports.page import page
from hil.results import RunResult, ScenarioResult
from instruments.errors import RecorderError

SUMMARY_VERSION = 1
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_outputs(run: RunResult) -> None:
    for name, render in OUTPUTS.items():
        try:
            (run.folder / name).write_text(render(run), "utf-8")
        except OSError as error:
            raise RecorderError(f"{run.folder / name}: cannot write: {error.strerror}") from error


def summary(run: RunResult) -> str:
    scenarios = [_summary_of(result) for result in run.scenarios]
    return json.dumps({"version": SUMMARY_VERSION, "verdict": run.verdict, "scenarios": scenarios}, indent=2) + "\n"


def _summary_of(result: ScenarioResult) -> dict[str, Any]:
    stations = result.header.get("stations", ())
    finite = {name: metric for name, metric in result.metrics.items() if math.isfinite(metric.value)}
    return {
        "name": result.name,
        "verdict": result.verdict,
        "reason": result.reason,
        "bench": result.header.get("bench"),
        "truth": next((each["truth"] for each in stations if each["truth"] != "twin"), "twin") if stations else None,
        "seed": result.header.get("seed"),
        "simulated_s": result.simulated_s,
        "wall_s": result.wall_s,
        "metrics": {name: metric.value for name, metric in finite.items()},
        "intervals": {
            name: {
                key: value if math.isfinite(value) else None for key, value in vars(metric).items() if key != "value"
            }
            for name, metric in finite.items()
        },
        "better": result.better,
        "error_by_material": {name: metric.value for name, metric in sorted(result.error_by_material.items())},
        "skipped_steps": [step for each in stations for step in each["skipped_steps"]],
        "checks": [
            {"check": each.check.title, "status": each.status, "detail": each.detail} for each in result.outcomes
        ],
    }


def junit(run: RunResult) -> str:
    """A suite for each scenario and a case for each check, and one more case if the checks do not give the verdict."""
    root = Element("testsuites", name="polytwin")
    for result in run.scenarios:
        tags = {"pass": None, "fail": "failure", "skipped": "skipped"}
        cases = [(each.check.title, tags[each.status], each.detail) for each in result.outcomes]
        if result.verdict not in ("pass", "fail"):
            cases.append(("the run", "failure" if result.verdict == "skipped" else "error", result.reason))
        found = [tag for _, tag, _ in cases]
        counts = {
            "failures": found.count("failure"),
            "errors": found.count("error"),
            "skipped": found.count("skipped"),
        }
        attributes = {"name": result.name, "tests": len(cases), **counts, "time": f"{result.wall_s:.3f}"}
        suite = SubElement(root, "testsuite", {key: str(value) for key, value in attributes.items()})
        for title, tag, detail in cases:
            case = SubElement(suite, "testcase", classname=result.name, name=title)
            SubElement(case, tag or "system-out", {"message": detail} if tag else {}).text = detail
    indent(root)
    return _NOT_IN_XML.sub("?", tostring(root, "unicode", xml_declaration=True)) + "\n"


OUTPUTS = {"summary.json": summary, "junit.xml": junit, "report.html": page}
