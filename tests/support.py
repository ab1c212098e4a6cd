"""What several test modules use."""

import re
from collections import deque

import pytest

from hil.recording.reader import Recording
from instruments.streams import Streams
from scenarios.granulate.procedures.scanner import Scanner
from scenarios.granulate.settings import GranulateSettings
from scenarios.procedure import Surroundings
from scenarios.scoring import Matrix, Message, Plot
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


class Written:
    """A recording that a test writes by hand, so that it knows the right score."""

    def __init__(self, settings):
        self.settings, self.all, self.now_s = settings, [], 0.0

    def add(self, topic, **data):
        self.all.append(Message(topic, self.now_s, data))

    def messages(self, *topics):
        return (message for message in self.all if message.topic in topics)

    def scored(self, scorer):
        """Each metric's value and count."""
        findings = scorer.score(self, self.settings)
        assert_units(findings.figures)
        return {name: (pytest.approx(each.value), each.count) for name, each in findings.metrics.items() if each}


def assert_units(figures):
    labels = [label for each in figures if isinstance(each, Plot) for label in (each.x_label, each.y_label)]
    labels += [each.value_label for each in figures if isinstance(each, Matrix)]
    assert [label for label in labels if not re.fullmatch(r".+ \(.+\)", label)] == []


def said(result, topic):
    return list(Recording(result.recording).messages(topic))


def events(result):
    return {message.data["name"] for message in said(result, "event")}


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
