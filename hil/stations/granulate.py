"""The granulate station."""

from collections.abc import Mapping

from hil.station import Role, Scorer, Station, lazily, score_in
from hil.stations.granulate_plan import demands, resolve, uses
from hil.stations.granulate_script import GranulateScript
from instruments import kinds
from instruments.granulate.layout import SENSORS, TRAVEL_MM
from instruments.manual import ManualLamp, ManualStage, Prompt
from scenarios.granulate import metrics
from scenarios.granulate.settings import GranulateSettings
from scenarios.granulate.setup import GranulateStep, Teach
from twin.granulate.world import GranulateWorld


def _stage_by_hand(prompt: Prompt, settings: GranulateSettings) -> ManualStage:
    return ManualStage(prompt, {settings.white_tile_mm: "the white reference"}, "the sample")


_STAGE = {"driver": "grbl", "address": "/wire/stage"}
_STAGE_LIMITS = {"max_travel_mm": TRAVEL_MM, "max_speed_mm_s": 50}
_OBP = {"driver": "obp", "model": "sts"}  # the emulation puts the twin's own sensor in place of the model

# The stage first: the lamp shares its controller, and would wait for the queued moves.
_ROLES = {
    "stage": Role(
        kinds.STAGE, _STAGE | {"control": True, "limits": _STAGE_LIMITS}, coupled_to=SENSORS, by_hand=_stage_by_hand
    ),
    "lamp": Role(kinds.LAMP, _STAGE, coupled_to=SENSORS, by_hand=lambda prompt, settings: ManualLamp(prompt)),
    "vis": Role(kinds.SPECTROMETER, _OBP | {"address": "/wire/vis"}, when_absent={"vis_range_nm": None}),
    "nir": Role(kinds.SPECTROMETER, _OBP | {"address": "nir.wire:1"}, when_absent={"nir_range_nm": None}),
}

_METHOD = "hil.stations.granulate_method"

_SCORERS: Mapping[str, Scorer] = {
    "identification": Scorer(metrics.IDENTIFICATION, score_in("scenarios.granulate.scorers.identification")),
    "changeover": Scorer(metrics.CHANGEOVER, score_in("scenarios.granulate.scorers.changeover")),
    "foreign": Scorer(metrics.FOREIGN, score_in("scenarios.granulate.scorers.foreign")),
    "looks": Scorer(metrics.LOOKS, score_in("scenarios.granulate.scorers.looks")),
    "paper": Scorer(metrics.PAPER, score_in("scenarios.granulate.scorers.paper"), lazily(_METHOD, "paper_experiment")),
}

STATION = Station(
    name="granulate",
    summary="VIS and NIR reflectance over a bed of pellets: which granulates, in what shares, and is any foreign?",
    world=GranulateWorld,
    settings=GranulateSettings,
    teach=Teach,
    step=GranulateStep,
    roles=_ROLES,
    twin=lazily("hil.stations.granulate_twin", "GranulateTwin"),
    procedures=lazily(_METHOD, "procedures"),
    scorers=_SCORERS,
    events=metrics.EVENTS,
    script=GranulateScript,
    resolve=resolve,
    uses=uses,
    demands=demands,
    main_error="error",
    assumed={
        "difficulty.shadow": (0.3, 0.6),
        "difficulty.glint": (1.2, 2),
        "difficulty.pellet_variation": (0.8, 1.6),
        "difficulty.lot_variation": (0.5, 2),
        "difficulty.fibre_ripple_pct": (0.3, 1.5),
        "noise_scale": (0.5, 3),
    },
    without_twin={*metrics.IDENTIFICATION, *metrics.FOREIGN},
    about_faults={"flagged"},
    answers=lazily("scenarios.granulate.recorded", "answers"),
    rows=lazily("scenarios.granulate.recorded", "rows"),
    replayer=lazily(_METHOD, "replayer"),
)
