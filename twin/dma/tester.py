"""The tester: it moulds a pellet, cools it, sweeps it and cools itself. Its times are assumed."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np
import simpy

from instruments.dma.ramp import Ramp
from instruments.readings import Sweep
from instruments.streams import Streams
from twin.devices.switching import switch_recorder
from twin.dma.polymer import Polymer
from twin.dma.specimen import Specimen
from twin.dma.world import DmaWorld
from twin.plant import Plant, Process, Truth

MOULD_K_S, PRESSING_S, LOADING_S = 70 / 60, 90.0, 60.0
FAN_S, ROOM_C, HANDLING_C = 60.0, 23.0, 45.0
MOULD_MARGIN_K = 25.0
PIECE_S = 12.0


class VirtualTester:
    def __init__(self, plant: Plant, world: DmaWorld, streams: Streams, truth: Truth) -> None:
        self._plant = plant
        self._world = world
        self._truth = truth
        self._moulding, self._noise = streams.generator("moulding"), streams.generator("tester.noise")
        self._switch = switch_recorder("heater", truth)
        self._cycle: simpy.Process | None = None
        self.export_layout = world.tester.export
        self.pieces = simpy.Store(plant.env)
        self.pellet: Polymer | None = None
        self.faults: list[str] = []
        """One for each of the next sweeps."""

    def identify(self) -> str:
        return "virtual rapid DMA"

    def start(self, ramp: Ramp) -> None:
        assert self.pellet, "the operator loads a pellet first"
        self._cycle = self._plant.env.process(self._run(self.pellet, ramp, self._cycle))

    def read(self) -> Sweep | None:
        return self._plant.wait(self.pieces.get())

    def stop(self) -> None:
        if self._cycle and self._cycle.is_alive:
            self._cycle.interrupt()
        self._switch(False)

    def _run(self, pellet: Polymer, ramp: Ramp, before: simpy.Process | None) -> Process:
        env, fault = self._plant.env, self.faults.pop(0) if self.faults else ""
        specimen = Specimen.mould(pellet, self._world, self._moulding, fault == "bad_moulding")
        self._truth("moulded", {"flaw": specimen.flaw, "fault": fault})
        sweep = _spoilt(specimen.sweep(ramp, self._world, self._noise), fault)
        mould_c = pellet.soft_c + MOULD_MARGIN_K
        with suppress(simpy.Interrupt):
            if before:
                yield before
            self._switch(True)
            yield env.timeout(max(mould_c - HANDLING_C, 0) / MOULD_K_S + PRESSING_S)
            self._switch(False)
            yield env.timeout(_cooling_s(mould_c) + LOADING_S)
            self._switch(True)
            ramp_s = (ramp.end_c - ramp.start_c) / ramp.rate_k_min * 60
            pieces = np.array_split(np.arange(len(sweep)), min(math.ceil(ramp_s / PIECE_S), len(sweep)))
            for rows in pieces:
                yield env.timeout(ramp_s / len(pieces))
                self.pieces.put(sweep[rows])
            self._switch(False)
            self.pieces.put(None)
            yield env.timeout(_cooling_s(ramp.end_c))


def _cooling_s(from_c: float) -> float:
    return FAN_S * math.log(max(from_c - ROOM_C, HANDLING_C - ROOM_C) / (HANDLING_C - ROOM_C))


def _spoilt(sweep: Sweep, fault: str) -> Sweep:
    rows, third = np.arange(len(sweep)), len(sweep) // 3
    match fault:
        case "stops_early":
            return sweep[:third]
        case "runs_backwards":
            return sweep[np.r_[rows[: 2 * third], rows[2 * third : third : -1]]]
        case "gap":
            return sweep[(rows < third) | (rows > third + 60)]
        case "wrong_frequency":
            return replace(sweep, frequency_hz=1)
    return sweep
