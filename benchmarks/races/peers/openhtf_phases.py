"""A test with a phase for each measurement: openhtf_phases.py VALUES LOW HIGH ROUNDS"""

import json
import logging
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import openhtf
from openhtf.output.callbacks.json_factory import OutputToJSON
from openhtf.util import console_output

given, low_bar, high_bar, rounds = Path(sys.argv[1]), float(sys.argv[2]), float(sys.argv[3]), int(sys.argv[4])
pressures_bar, record = list(map(float, given.read_text().split())), given.with_name("openhtf.json")
del sys.argv[1:]  # OpenHTF parses them too
console_output.CLI_QUIET = True
logging.disable()  # it would copy several debugging lines for each phase into the record


def seconds(left_bar: Iterator[float]) -> float:
    @openhtf.measures(openhtf.Measurement("pressure_bar").in_range(low_bar, high_bar))
    def measure(test: openhtf.TestApi) -> None:
        test.measurements.pressure_bar = next(left_bar)

    test = openhtf.Test(*[measure] * len(pressures_bar))
    test.add_output_callbacks(OutputToJSON(str(record)))
    start_s = time.perf_counter()
    test.execute()
    return time.perf_counter() - start_s


times_s = [seconds(iter(pressures_bar)) for _ in range(rounds)]
measurements = [phase["measurements"]["pressure_bar"] for phase in json.loads(record.read_text())["phases"]]
judged = [(each["measured_value"], each["outcome"] == "PASS") for each in measurements]
print(json.dumps({"times_s": times_s, "judged": judged}))
