"""Scores a recording again and again while it grows, for the live view. It ends with its parent."""

import json
import os
import select
import sys
import time
from pathlib import Path

from hil.evaluation import evaluate
from scenarios.checks import Outcome

LEAST_REST_S, REST_FACTOR = 1.0, 4


def state_of(outcome: Outcome) -> str:
    if outcome.status != "fail":
        return "ok" if outcome.status == "pass" else "skipped"
    is_unmeasured = outcome.detail.startswith(("not measured", "none from", "the run ended without"))
    return "waiting" if is_unmeasured or outcome.detail.endswith("are needed") else "failing"


def main(path: Path) -> None:
    os.nice(10)
    rest_s = 0.0
    while not select.select([sys.stdin], [], [], rest_s)[0]:
        started_s, outcomes = time.process_time(), evaluate(path, is_going_on=True).outcomes
        print(json.dumps([(state_of(each), f"{each.check.title}: {each.detail}") for each in outcomes]), flush=True)
        rest_s = max(LEAST_REST_S, REST_FACTOR * (time.process_time() - started_s))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
