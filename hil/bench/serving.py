"""The twin's devices for other processes."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from hil.bench.emulation import OnLink, as_emulated, far_ends
from hil.bench.file import Bench
from hil.bench.fit import Fit
from hil.bench.locks import InUse, held
from hil.bench.setup import unrecorded
from hil.bench.timebases import GLANCE_S, RealTime
from hil.interruption import Interruption
from hil.loading import Overrides, load_scenario, read_document
from hil.operator.served import attend
from hil.suites import find_files
from instruments.errors import InputError, InstrumentError
from twin.served import Listener, ServedCamera, ServedPty, ServedSocket

FIRST_LINE = "# Written by hil serve, and removed when that stops. Every device here is simulated.\n"


@contextmanager
def served(
    scenario: str | Path, *, out: str | Path, seed: int | None = None, overrides: Overrides = ()
) -> Iterator[Callable[[], None]]:
    """Serves while the block runs. What it gives raises if the twin has failed."""
    if len(paths := find_files([scenario])) != 1:
        raise InputError(f"{scenario}: name one scenario, and not a suite or a folder")
    if (loaded := load_scenario(read_document(paths[0], overrides, seed), None, Bench("wire"))).line:
        raise InputError(f"{paths[0]}: a line cannot be served; serve a scenario of one of its stations")
    fits, out = loaded.fits, Path(out)
    with ExitStack() as opened:
        try:
            opened.enter_context(held(str(out.absolute())))
        except InUse:
            raise InputError(f"--out {out}: another 'hil serve' is using it") from None
        _claim(out)
        folder = Path(opened.enter_context(TemporaryDirectory(prefix="polytwin-served-")))
        opened.callback((timebase := RealTime()).close)
        with timebase.in_twin():
            sections = {fit.plan.prefix.rstrip("."): _serve(fit, timebase, folder, opened) for fit in fits}
        notes = [
            f"# {fit.plan.prefix}{role} is a USB device, but is served as OBP.\n"
            for fit in fits
            for role, binding in fit.section.bindings.items()
            if binding.driver == "ocean-usb"
        ]
        content = {"version": 1, **sections.get("", {"stations": sections})}
        _write(out, "".join([FIRST_LINE, *notes, yaml.safe_dump(content, sort_keys=False)]))
        opened.callback(out.unlink, missing_ok=True)

        def check() -> None:
            if timebase.failure:
                raise InstrumentError(f"the served twin has failed: {timebase.failure!r}")

        yield check


def serve_until_stopped(check: Callable[[], None], interruption: Interruption) -> int:
    """Returns the signal."""
    while interruption.signal_number is None:
        check()
        time.sleep(GLANCE_S)
    return interruption.signal_number


def _claim(out: Path) -> None:
    try:
        with out.open(errors="replace") as file:
            is_ours = file.readline() in (FIRST_LINE, "")
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError(f"--out {out}: {error.strerror}") from error
    if not is_ours:
        raise InputError(f"--out {out}: it exists, and only a file from 'hil serve' is overwritten")
    out.unlink()  # a client must not take the old addresses for the new ones


def _write(out: Path, text: str) -> None:
    """Whole or not at all, since a client may be waiting for it."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        (unfinished := out.with_name(f".{out.name}.new")).write_text(text, "utf-8")
        unfinished.replace(out)
    except OSError as error:
        raise InputError(f"--out {out}: cannot write: {error.strerror}") from error


def _serve(fit: Fit, timebase: RealTime, folder: Path, opened: ExitStack) -> Mapping[str, Any]:
    plan, plant = fit.plan, timebase.plant
    twin = plan.station.twin(plant, plan, unrecorded)
    section, servers, addresses = as_emulated(fit.section, twin, has_usb=False), dict[str, Any](), dict[str, str]()
    for address, end in far_ends(plant, section, twin).items():
        role = next(role for role, binding in section.bindings.items() if binding.address == address)
        path = folder / f"{plan.prefix}{address.rpartition('/')[2]}"
        if isinstance(end, OnLink) and end.transport == "tcp":
            servers[address] = ServedSocket(plant, end.emulate, end.baud, opened)
        elif isinstance(end, OnLink):
            servers[address] = ServedPty(plant, end.emulate, end.baud, path, opened)
        elif section.bindings[role].driver == "opencv":
            servers[address] = ServedCamera(end, opened)
        else:
            from twin.emulators.dma_export import export

            path.mkdir()
            plant.env.process(export(end, path))
        addresses[address] = servers[address].address if address in servers else str(path)

    roles: dict[str, Any] = dict(section.fills)
    for role, binding in section.bindings.items():
        keys = {"driver", *binding.model_fields_set} - {"address"}
        roles[role] = {"driver": binding.driver, "address": addresses[binding.address], "served": True}
        roles[role] |= binding.model_dump(mode="json", include=keys)
        if plan.station.use_of(role, plan.settings) == "may read":
            roles[role]["control"] = False

    def inject(role: str, fault: str) -> None:
        servers[section.bindings[role].address].inject(fault)

    operator = Listener(partial(attend, plant=plant, plan=plan, twin=twin, inject=inject), opened)
    return {"station": plan.station.name, "operator": f"socket://{operator.address}", "roles": roles}
