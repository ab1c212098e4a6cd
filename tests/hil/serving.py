"""A twin that this process serves, with a spy on what it switches and on what Modbus asks of it."""

import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

import hil
from hil.operator.served import ServedOperator
from instruments.link import SerialLink
from scenarios.format import BenchStep
from twin.emulators.modbus import ModbusEmulator

HOT_MELT = """\
name: hot
station: melt
duration_s: 20
teach: {shares_pct: [90, 70, 50, 30, 10], scans: 20}
world: {extruder: {start_c: 200, hopper_kg: 0.001, hold_up_kg: 0.001}, laser: {warm_up_s: 0}}
settings: {settle_s: 10, soak_s: 0, scan_s: 1, barrel_c: [200, 200, 200], cell_c: 200}
timeline:
  - {at_s: 0, feed: {PP-EP548R: 70, PS-158K: 30}}
expect:
  - {metric: rmsep_wt_pct, max: 5}
"""
QUICK_GRANULATE = """\
name: quick
station: granulate
duration_s: 3
teach: {samples: [PE-white, PC-blue], scans: 40, lots: 4}
settings: {warm_up_s: 0, rewarm_s: 0, scan_s: 0.3, speed_mm_s: 50, settle_s: 0.1}
world: {lamp: {cold_deficit_k: 0}}
timeline:
  - {at_s: 0, feed: {PE-white: 100}}
  - {at_s: 1.5, feed: {PC-blue: 100}}
expect:
  - {metric: major_error, max: 0.2, min_count: 2}
"""


class Served:
    def __init__(self, bench):
        self.bench, self.switched, self.requests = bench, [], []

    @property
    def content(self):
        return yaml.safe_load(self.bench.read_text())

    def address(self, role):
        return self.content["roles"][role]["address"]

    def variant(self, name="variant.yaml", **roles):
        """A copy of the bench, with words or more keys for some roles."""
        content = self.content
        for role, change in roles.items():
            content["roles"][role] = change if isinstance(change, str) else content["roles"][role] | change
        self.bench.with_name(name).write_text(yaml.safe_dump(content))
        return self.bench.with_name(name)

    def inject(self, fault, device):
        link = SerialLink(self.content["operator"])
        ServedOperator(link).perform(BenchStep(wire_fault=fault, device=device))
        link.close()

    def on(self):
        return {device for device, is_on in {device: is_on for _, device, is_on in self.switched}.items() if is_on}

    def off_since(self, moment_s):
        """Each device, in order, with its delay."""
        return {device: at_s - moment_s for at_s, device, is_on in self.switched if at_s >= moment_s and not is_on}


@contextmanager
def serving(scenario, folder, *overrides):
    if "\n" in scenario:
        Path(folder, "served.yaml").write_text(scenario)
        scenario = Path(folder, "served.yaml")
    served, answer = Served(Path(folder, "bench.yaml")), ModbusEmulator._answer

    def truth(topic, data):
        if topic == "switched":
            served.switched.append((time.monotonic(), data["device"], data["is_on"]))

    def overheard(emulator, request):
        served.requests.append(request.function_code)
        return answer(emulator, request)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hil.bench.serving.unrecorded", truth)
        patch.setattr(ModbusEmulator, "_answer", overheard)
        with hil.served(scenario, out=served.bench, overrides=overrides) as check:
            yield served
            check()


def wait_for(condition, process=None, longest_s=90):
    deadline_s = time.monotonic() + longest_s
    while not condition():
        assert time.monotonic() < deadline_s
        assert process is None or process.poll() is None, process.communicate()
        time.sleep(0.02)
