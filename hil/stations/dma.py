"""The DMA station."""

from collections.abc import Mapping

from hil.station import Role, Scorer, Station, lazily, score_in
from hil.stations.dma_plan import demands, resolve
from hil.stations.dma_script import DmaScript
from instruments import kinds
from scenarios.dma import metrics
from scenarios.dma.settings import DmaSettings
from scenarios.dma.setup import DmaStep, Teach
from twin.dma.world import DmaWorld

_ROLES = {"tester": Role(kinds.TESTER, {"driver": "dma-folder", "address": "/wire/exports"}, polled="read")}

_METHOD = "hil.stations.dma_method"

_SCORERS: Mapping[str, Scorer] = {
    "lots": Scorer(metrics.LOTS, score_in("scenarios.dma.scorers.lots")),
    "detection": Scorer(
        metrics.DETECTION, score_in("scenarios.dma.scorers.detection"), lazily(_METHOD, "detection_experiment")
    ),
    "unknown": Scorer(
        metrics.UNKNOWN, score_in("scenarios.dma.scorers.unknown"), lazily(_METHOD, "unknown_experiment")
    ),
    "paper": Scorer(metrics.PAPER, score_in("scenarios.dma.scorers.paper"), lazily(_METHOD, "paper_experiment")),
}

STATION = Station(
    name="dma",
    summary="A rapid dynamic mechanical test of one pellet: which group and grade is it, and is its lot as approved?",
    world=DmaWorld,
    settings=DmaSettings,
    teach=Teach,
    step=DmaStep,
    roles=_ROLES,
    twin=lazily("hil.stations.dma_twin", "DmaTwin"),
    procedures=lazily(_METHOD, "procedures"),
    scorers=_SCORERS,
    events=metrics.EVENTS,
    script=DmaScript,
    resolve=resolve,
    demands=demands,
    main_error="grade_error",
    assumed={
        "difficulty.lot_spread": (0.9, 1.7),
        "difficulty.pellet_spread": (0.9, 1.7),
        "difficulty.phase_noise_deg": (0.08, 0.3),
    },
    times_real_time=150_000,
    without_twin={"grade_error", "sweeps.flagged", *(name for name in metrics.LOTS if name.startswith("lots."))},
    about_faults={"sweeps.flagged"},
    answers=lazily("scenarios.dma.recorded", "answers"),
    rows=lazily("scenarios.dma.recorded", "rows"),
    replayer=lazily(_METHOD, "replayer"),
)
