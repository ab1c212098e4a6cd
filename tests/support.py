"""What several test modules use."""

import re
from collections import deque

from instruments.streams import Streams
from scenarios.granulate.procedures.scanner import Scanner
from scenarios.granulate.settings import GranulateSettings
from scenarios.procedure import Surroundings
from twin.granulate.rig import GranulateRig
from twin.granulate.world import GranulateWorld
from twin.melt.rig import MeltRig
from twin.melt.world import MeltWorld
from twin.plant import Plant


def hex_bytes(text):
    """`00*3` stands for three zero bytes."""
    return bytes.fromhex(re.sub(r"(\w\w)\*(\d+)", lambda match: match[1] * int(match[2]), text))


class ScriptedLink:
    """A link and a clock that expect exactly these writes, each answered with its reply."""

    name, baud = "script", 115200

    def __init__(self, script, waiting=b"", chunk=7):
        self.script, self.waiting, self.chunk, self.time_s = deque(script), waiting, chunk, 0.0

    def write(self, data):
        assert self.script, f"unexpected write {data!r}"
        expected, reply = self.script.popleft()
        assert data == expected
        self.waiting += reply

    def read(self, timeout_s):
        data, self.waiting = self.waiting[: self.chunk], self.waiting[self.chunk :]
        self.time_s += 1e-4 if data else timeout_s
        return data

    def now_s(self):
        return self.time_s

    def sleep(self, duration_s):
        self.time_s += duration_s


def in_plant(plant, work):
    results = []
    plant.run([lambda: results.append(work())])
    return results[0]


def make_rig(seed=0, **world):
    plant = Plant()
    return plant, GranulateRig(plant, GranulateWorld(**world), Streams(seed), lambda topic, data: None)


def make_melt_rig(seed=0, truth=lambda topic, data: None, **world):
    plant = Plant()
    return plant, MeltRig(plant, MeltWorld(**world), Streams(seed), truth)


class Loader:
    """An operator who fills the granulate rig's frame."""

    def __init__(self, plant, rig):
        self.plant, self.rig = plant, rig

    def ask(self, request):
        self.plant.sleep(30)
        self.rig.frame.load_sample(request.details["material"], request.details["lot"])


def with_scanner(work, seed=0, world=None, settings=None):
    """Calls work(scanner, rig, surroundings) on a warmed-up twin."""
    plant, rig = make_rig(seed, **world or {})
    instruments = {**rig.spectrometers, "lamp": rig.lamp, "stage": rig.stage}
    around = Surroundings(
        instruments, plant, Loader(plant, rig), lambda topic, data: None, lambda activity, fraction: None
    )
    return in_plant(plant, lambda: work(Scanner(around, GranulateSettings(**settings or {})), rig, around))
