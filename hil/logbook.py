"""The tables that any station's report may have: what was skipped, put right, asked and sampled."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from scenarios.procedure import RECOVERED
from scenarios.scoring import Figure, Recorded, Table

MOST_ROWS = 40


def logbook(entry: Mapping[str, Any], recorded: Recorded) -> list[Figure]:
    skipped = (
        [f"{each['step'].get('at_s', 0):g}", _spoken(each["step"]), each["why"]] for each in entry["skipped_steps"]
    )
    recoveries = (
        [f"{time_s:.1f}", data["what"]] for _, time_s, data in recorded.messages("event") if data["name"] == RECOVERED
    )
    prompts = (
        [f"{asked.time_s:.0f}", f"{done.time_s - asked.time_s:.0f}", asked.data["text"]]
        for asked, done in zip(
            recorded.messages("operator/prompt"), recorded.messages("operator/confirmed"), strict=False
        )
    )
    samples = ([f"{time_s:.0f}", data["label"]] for _, time_s, data in recorded.messages("sample"))
    return [
        *_table("Skipped steps", ["At (s)", "Step", "Why"], skipped, is_headline=True),
        *_table("Recoveries", ["Time (s)", "What happened"], recoveries, is_headline=True, illustrates=[RECOVERED]),
        *_table("Grab samples", ["Time (s)", "Label"], samples),
        *_table("The operator was asked", ["Time (s)", "Took (s)", "Prompt"], prompts),
    ]


def _spoken(step: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}: {step[key]}" for key in step if key not in ("at_s", "count"))


def _table(
    title: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[str]],
    is_headline: bool = False,
    illustrates: Sequence[str] = (),
) -> list[Table]:
    shown = list(islice(rows, MOST_ROWS + 1))
    caption = f"The first {MOST_ROWS}; the recording has them all." * (len(shown) > MOST_ROWS)
    return [Table(title, caption, illustrates, columns, shown[:MOST_ROWS], is_headline)] if shown else []
