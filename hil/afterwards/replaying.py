"""Another method, or the same one, on recorded readings."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from typing import Any

from hil.caching import require_cache
from hil.evaluation import evaluate
from hil.folders import RECORDING, new_run_folder, recordings_of
from hil.methods import BUILT_IN, MethodChoice, parse_method
from hil.own_data.placing import as_method, is_trained
from hil.recording.encoding import pack
from hil.recording.header import versions
from hil.recording.reader import Recording
from hil.recording.writer import Recorder, model_name
from hil.reports import outputs
from hil.results import RunResult
from hil.station import Method, Plan, find_station
from instruments.errors import InputError
from instruments.streams import Streams
from scenarios.model_file import StoredModel, read_model
from scenarios.procedure import Progress
from scenarios.recorded import Replayer

MEASURED_ANEW = "computing_s"
OF_EXPERIMENTS = ("experiment", "trial", "paper", "unknown", "detection")


@dataclass(frozen=True)
class Replayed:
    run: RunResult
    decisions: Mapping[str, int]
    """By scenario, as is the next."""
    changed: Mapping[str, int]
    """The decisions that differ from the recorded ones in any figure."""


def replay(
    run: str | Path,
    *,
    method: MethodChoice | None = None,
    out: str | Path | None = None,
    progress: Progress = lambda activity, fraction: None,
) -> Replayed:
    """The result is a run of its own, with a recording that can be reported, compared and replayed."""
    chosen, recordings = None if method is None else parse_method(method), list(map(Recording, recordings_of(run)))
    plans = {recording: _plans(recording, chosen) for recording in recordings}
    names = [Path(recording.header()["name"]).name for recording in recordings]
    if len(set(names)) < len(names):
        raise InputError(f"{run}: it holds a scenario twice; name the folder of one")
    require_cache()
    folder, results, decisions, changed = new_run_folder(out, names, outputs.OUTPUTS), [], {}, {}
    try:
        for name, recording in zip(names, recordings, strict=True):
            _replay(recording, plans[recording], path := folder / name / RECORDING, progress)
            results.append(evaluate(path))
            topics = [f"{plan.prefix}decision" for plan in plans[recording]]
            pairs = zip_longest(*(map(_essence, each.messages(*topics)) for each in (recording, Recording(path))))
            differences = [old != new for old, new in pairs]
            decisions[name], changed[name] = len(differences), sum(differences)
    except BaseException:
        for name in names:  # half a replay would pass for a run that was killed
            rmtree(folder / name)
        raise
    outputs.write_outputs(result := RunResult(folder, results))
    return Replayed(result, decisions, changed)


def _essence(decision: Any) -> bytes:
    return pack({key: value for key, value in decision.data.items() if key != MEASURED_ANEW})


def _plans(recording: Recording, chosen: Method | Path | None) -> list[Plan]:
    header, plans = recording.header(), []
    named = read_model(chosen) if isinstance(chosen, Path) else None
    trained = named if named and is_trained(named) else None
    for entry in header["stations"]:
        station, prefix = find_station(entry["station"]), entry["prefix"]
        if not station.replayer:
            raise InputError(f"{recording.path}: the {station.name} station cannot be replayed")
        model = named if named and not trained else _recorded_model(recording, model_name(prefix, station.name))
        if model.manifest.get("station") != station.name:
            raise InputError(f"{chosen} is not a model of the {station.name} station, which {recording.path} holds")
        method = chosen if isinstance(chosen, Method) else Method(model.manifest["method"])
        if method.name not in BUILT_IN and not (method.factory or trained):
            raise InputError(f"{recording.path}: the model was taught with a user's own method; name it with --method")
        streams, settings = (
            Streams(header["seed"], prefix or f"{station.name}."),
            station.settings.model_validate(entry["settings"]),
        )
        plan = Plan(station, prefix, streams, header["duration_s"], method, None, settings, model=model)
        plans.append(replace(plan, method=as_method(trained, Path(str(chosen)), plan)) if trained else plan)
    return plans


def _recorded_model(recording: Recording, name: str) -> StoredModel:
    if not (content := recording.attachment(name)):
        raise InputError(f"{recording.path}: the run ended before it had a model, so there is nothing to replay")
    with TemporaryDirectory() as folder:
        (path := Path(folder, "recorded.model")).write_bytes(content)
        try:
            return read_model(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), str(recording.path))) from error


def _replay(recording: Recording, plans: Sequence[Plan], path: Path, progress: Progress) -> None:
    header, now_s = recording.header(), 0.0
    with closing(Recorder(path, lambda: now_s)) as recorder:
        entries = [entry | {"method": plan.method.name} for entry, plan in zip(header["stations"], plans, strict=True)]
        recorder.write(
            "run/header", {**header, "stations": entries, "versions": versions(), "replay_of": str(recording.path)}
        )
        replayers: dict[str, Replayer] = {}
        for plan in plans:
            assert plan.station.replayer and plan.model
            progress(f"{header['name']}: fitting", 0)
            replayers[plan.prefix] = plan.station.replayer(plan, plan.model, recorder.under(plan.prefix))
            recorder.save_model(plan.prefix, plan.station.name, replayers[plan.prefix].model)
        for message in recording.messages(*(topic for topic in recording.topics if topic != "run/header")):
            now_s = message.time_s + recording.origin_s
            prefix = next((prefix for prefix in replayers if message.topic.startswith(prefix)), None)
            if prefix is None:
                recorder.write(message.topic, message.data)
                continue
            own = message._replace(topic=message.topic.removeprefix(prefix))
            name = own.data["name"] if own.topic == "event" else own.topic
            if name not in (*replayers[prefix].replaces, "model", *OF_EXPERIMENTS):
                recorder.write(message.topic, message.data)
            replayers[prefix].take(own)
            if own.topic == "decision":
                progress(f"{header['name']}: replaying", now_s / recording.last_s)
