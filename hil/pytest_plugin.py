"""The pytest plug-in. It loads with every pytest run, so it imports the rest of polytwin only when it is used."""

import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

import hil
from hil.interruption import Interruption

SNIFFED_BYTES = 5_000_000
SCENARIO_KEYS = (rb"name", rb"stations?", rb"duration_s")
EXIT_INSTRUMENT, EXIT_SIGNAL_BASE = 3, 128

_EXIT_STATUS = pytest.StashKey[int]()
_OPEN_RIG = pytest.StashKey[Any]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("polytwin")
    group.addoption("--bench", dest="polytwin_bench", metavar="twin|wire|FILE", help="what fills polytwin's roles")
    group.addoption("--hil-method", metavar="M", help="the method for scenario files, as in hil run --method")
    group.addoption("--hil-out", metavar="DIR", help="keep each scenario's reports and recording here")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "station(name, seed=0, world={}): what polytwin's fixture 'rig' opens")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if file_path.suffix.casefold() not in (".yaml", ".yml"):
        return None
    with file_path.open("rb") as file:
        text = file.read(SNIFFED_BYTES).replace(b"\0", b"")  # UTF-16 too
    is_scenario = all(re.search(rb"(?im)^[\x80-\xff]{0,3}%b *:" % key, text) for key in SCENARIO_KEYS)
    return ScenarioFile.from_parent(parent, path=file_path) if is_scenario else None


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield ScenarioItem.from_parent(self, name=self.path.stem)


class ScenarioItem(pytest.Item):
    def runtest(self) -> None:
        run, option = hil.run, self.config.getoption  # names a file that hides one of our packages
        from hil.loading import NotOnBench, read_document

        if any(
            key.casefold() == "duration_s" and value is None for key, value in read_document(self.path).data.items()
        ):
            pytest.skip("it runs until it is stopped")
        out = option("hil_out") and Path(option("hil_out"), re.sub(r"[^\w-]+", "-", self.nodeid.partition("::")[0]))
        out = out or self.config._tmp_path_factory.mktemp("polytwin")  # type: ignore[attr-defined]
        try:
            result = run(self.path, bench=_bench(self.config), method=option("hil_method"), out=out)
        except NotOnBench as lacking:
            pytest.skip(str(lacking))
        (scenario,) = result.scenarios
        self.user_properties += [
            ("bench", scenario.header.get("bench")),
            *((key, each.value) for key, each in scenario.metrics.items()),
        ]
        lines = [f"{each.status}: {each.check.title}: {each.detail}" for each in scenario.outcomes]
        message = "\n".join([f"{scenario.verdict}: {scenario.reason}", *lines, str(result.folder / "report.html")])
        if result.signal_number or scenario.verdict == "aborted":
            pytest.exit(message, result.exit_status)
        if result.exit_status == EXIT_INSTRUMENT and scenario.header.get("is_real_time"):
            _give_up(self.session, "the rig has failed")
        if not result.passed:
            pytest.fail(message, pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        is_explained = isinstance(excinfo.value, ImportError) or excinfo.errisinstance(hil.InputError)
        return str(excinfo.value) if is_explained else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"scenario {self.name}"


@pytest.fixture
def rig(request: pytest.FixtureRequest) -> Iterator[Any]:
    """The instruments of the station that the test's mark names, on the bench that --bench names."""
    if not (mark := request.node.get_closest_marker("station")):
        pytest.fail("name the station for 'rig', as in @pytest.mark.station('melt')", pytrace=False)
    open_rig, interruption, bench = hil.open_rig, Interruption(), _bench(request.config) or "twin"
    request.node.user_properties.append(("bench", str(bench)))
    try:
        with open_rig(*mark.args, bench=bench, interruption=interruption, **mark.kwargs) as opened:
            request.node.stash[_OPEN_RIG] = opened
            yield opened
    except hil.Unavailable as lacking:
        pytest.skip(str(lacking))
    except KeyboardInterrupt:
        if _OPEN_RIG not in request.node.stash:
            raise
        request.session.shouldstop = "stopped by a signal"
    finally:
        if interruption.signal_number:
            request.config.stash.setdefault(_EXIT_STATUS, EXIT_SIGNAL_BASE + interruption.signal_number)


def _role_fixture(role: str) -> Any:
    @pytest.fixture(name=f"rig_{role}")
    def instrument(rig: Any) -> Any:
        """That role of the fixture 'rig'. The test is skipped if the bench lacks it."""
        try:
            return rig[role]
        except hil.Unavailable as lacking:
            pytest.skip(str(lacking))

    return instrument


for _role in "vis nir raman lamp stage laser heaters screw pressure camera belt sensor ejector tester".split():  # noqa: SIM905
    globals()[f"rig_{_role}"] = _role_fixture(_role)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """The rig is safe before a failure is formatted or a debugger opens, and not only at teardown."""
    if not (opened := item.stash.get(_OPEN_RIG, None)):
        return (yield)
    try:
        return (yield)
    except hil.Unavailable as lacking:
        pytest.skip(str(lacking))
    finally:
        try:
            opened.make_safe()
        except hil.InstrumentError as error:
            _give_up(item.session, str(error))
            raise


@pytest.hookimpl(wrapper=True)
def pytest_sessionfinish(session: pytest.Session) -> Generator[None]:
    try:
        return (yield)
    finally:
        session.exitstatus = session.config.stash.get(_EXIT_STATUS, session.exitstatus)


def _give_up(session: pytest.Session, reason: str) -> None:
    session.shouldstop = reason
    session.config.stash[_EXIT_STATUS] = EXIT_INSTRUMENT


def _bench(config: pytest.Config) -> str | Path | None:
    """A test may have changed the working folder."""
    choice = config.getoption("polytwin_bench")
    return path if choice and (path := config.invocation_params.dir / choice).is_file() else choice
