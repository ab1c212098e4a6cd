"""polytwin's public Python API. Every other import path is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hil.shadowing import refuse_if_shadowed

if TYPE_CHECKING:
    from hil.afterwards.comparing import Comparison as Comparison
    from hil.afterwards.comparing import compare as compare
    from hil.afterwards.exporting import export as export
    from hil.afterwards.rebuilding import report as report
    from hil.afterwards.replaying import Replayed as Replayed
    from hil.afterwards.replaying import replay as replay
    from hil.api import check as check
    from hil.api import contents as contents
    from hil.api import run as run
    from hil.bench.serving import served as served
    from hil.bench.session import OpenRig as OpenRig
    from hil.bench.session import Unavailable as Unavailable
    from hil.bench.session import open_rig as open_rig
    from hil.bench.upkeep import Finding as Finding
    from hil.bench.upkeep import doctor as doctor
    from hil.bench.upkeep import safe as safe
    from hil.calibration.calibrating import Calibrated as Calibrated
    from hil.calibration.calibrating import calibrate as calibrate
    from hil.converting import convert as convert
    from hil.identifying import Identified as Identified
    from hil.identifying import identify as identify
    from hil.own_data.predicting import Prediction as Prediction
    from hil.own_data.predicting import predict as predict
    from hil.own_data.training import Trained as Trained
    from hil.own_data.training import train as train
    from hil.own_data.transferring import Transferred as Transferred
    from hil.own_data.transferring import transfer as transfer
    from hil.results import RunResult as RunResult
    from hil.results import ScenarioResult as ScenarioResult
    from hil.starter import init as init
    from hil.station import Plan as Plan
    from hil.station import Role as Role
    from hil.station import Scorer as Scorer
    from hil.station import Script as Script
    from hil.station import Station as Station
    from hil.station import Twin as Twin
    from hil.studies.running import StudyResult as StudyResult
    from hil.studies.running import study as study
    from instruments.binding import Binding as Binding
    from instruments.binding import Driver as Driver
    from instruments.binding import Opener as Opener
    from instruments.binding import Ports as Ports
    from instruments.binding import SerialBinding as SerialBinding
    from instruments.errors import InputError as InputError
    from instruments.errors import InstrumentError as InstrumentError
    from instruments.files.schema import Schema as Schema
    from instruments.kinds import KINDS as KINDS
    from instruments.kinds import Kind as Kind
    from instruments.kinds import Limit as Limit
    from instruments.readings import DriveStatus as DriveStatus
    from instruments.readings import LaserStatus as LaserStatus
    from instruments.readings import ProcessValue as ProcessValue
    from instruments.readings import RawSpectrum as RawSpectrum
    from instruments.readings import SpectrometerInfo as SpectrometerInfo
    from scenarios.format import Step as Step
    from scenarios.metrics import Metric as Metric
    from scenarios.metrics import MetricKind as MetricKind
    from scenarios.metrics import exactly as exactly
    from scenarios.metrics import mean_error as mean_error
    from scenarios.metrics import rate as rate
    from scenarios.model_file import StoredModel as StoredModel
    from scenarios.scoring import Findings as Findings

_NAMES = {
    "hil.api": "run check contents",
    "hil.studies.running": "study StudyResult",
    "hil.starter": "init",
    "hil.bench.upkeep": "doctor safe Finding",
    "hil.bench.serving": "served",
    "hil.bench.session": "open_rig OpenRig Unavailable",
    "hil.afterwards.rebuilding": "report",
    "hil.afterwards.replaying": "replay Replayed",
    "hil.afterwards.comparing": "compare Comparison",
    "hil.afterwards.exporting": "export",
    "hil.own_data.training": "train Trained",
    "hil.own_data.predicting": "predict Prediction",
    "hil.own_data.transferring": "transfer Transferred",
    "hil.converting": "convert",
    "hil.calibration.calibrating": "calibrate Calibrated",
    "hil.identifying": "identify Identified",
    "hil.results": "RunResult ScenarioResult",
    "scenarios.metrics": "Metric MetricKind rate mean_error exactly",
    "instruments.errors": "InputError InstrumentError",
    "instruments.binding": "Driver Opener Binding SerialBinding Ports",
    "instruments.readings": "RawSpectrum SpectrometerInfo ProcessValue DriveStatus LaserStatus",
    "hil.station": "Station Role Plan Twin Script Scorer",
    "instruments.kinds": "Kind Limit KINDS",
    "instruments.files.schema": "Schema",
    "scenarios.format": "Step",
    "scenarios.scoring": "Findings",
    "scenarios.model_file": "StoredModel",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hil' has no attribute '{name}'")
    refuse_if_shadowed()
    return getattr(import_module(_HOMES[name]), name)
