"""What the harness needs to know about a station, and how it finds them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from hil.plugins import registered
from instruments.errors import known_name
from instruments.files.schema import Schema
from instruments.interfaces import Note
from instruments.kinds import Kind
from instruments.manual import Prompt
from instruments.streams import Streams
from scenarios.format import BenchStep, Step
from scenarios.metrics import MetricKind
from scenarios.model_file import StoredModel
from scenarios.procedure import Progress, Record, Surroundings
from scenarios.span import Span

if TYPE_CHECKING:
    from scenarios.recorded import Answer, Replayer, Row
    from scenarios.scoring import Findings, Recorded
    from twin.plant import Plant

ENTRY_POINT_GROUP = "polytwin.stations"


@dataclass(frozen=True)
class Method:
    name: str
    """`default`, `paper`, or the name of a user's factory."""
    factory: Callable[[], Any] | None = None
    is_named: bool = True
    """The user chose it."""


@dataclass(frozen=True)
class Plan:
    """One station's part of a scenario, validated. The sections have the types of that station's schemas."""

    station: Station
    prefix: str
    """Qualifies roles, topics, metrics and events. Empty when the plant has one station."""
    streams: Streams
    duration_s: float
    """Infinite if it runs until it is stopped."""
    method: Method
    world: Any
    settings: Any
    teach: Any = None
    """None when there is a model."""
    model_path: Path | None = None
    model: StoredModel | None = None
    timeline: Sequence[Any] = ()
    bench_steps: Sequence[BenchStep] = ()
    score: Sequence[str] = ()
    has_twin: bool = True
    """Without one, a material need not be in the twin's catalogue."""
    data_source: str = "simulated"
    """Where the twin's figures come from, for the report."""


@dataclass(frozen=True)
class Role:
    kind: Kind
    wired: Mapping[str, Any] | None = None
    """Its entry in the bench `wire`. Without one it stays virtual there."""
    guarded_by: Sequence[str] = ()
    """While it is real and controlled, these must be real too."""
    coupled_to: Sequence[str] = ()
    """While it is virtual, these must not be real, since the twin cannot reach them."""
    when_absent: Mapping[str, Any] = field(default_factory=dict)
    """The settings that leave it out."""
    by_hand: Callable[[Prompt, Any], Any] | None = None
    """Takes the settings too, and returns what stands in for it when it is `manual`."""
    polled: str | None = None
    """A method that is called too often to record. The procedure records what matters of it."""


Use = Literal["controls", "reads", "may read", "leaves out"]


class Demand(NamedTuple):
    """What a setting will ask of a role, to be held against a bench's limit before the run."""

    role: str
    limit: str
    value: float
    setting: str


class Twin:
    """A station's virtual hardware in a plant."""

    parts: Mapping[str, Any]
    """By role."""
    handling_s: float = 0
    """How long its operator takes over a request."""

    def __init__(self) -> None:
        self.said: list[Note] = []
        """What its operator has to announce."""

    def instrument(self, role: str) -> Any:
        return self.parts[role]

    def act(self, request: Note) -> None:
        """Do what a procedure asks of the operator."""

    def perform(self, step: Any) -> None:
        """Carry out a step of the timeline."""


class Script:
    """The timeline as the operator knows it. On the twin, `declare` writes nothing; elsewhere it writes the truth."""

    def __init__(self, plan: Plan, declare: Record) -> None:
        self.plan = plan
        self.declare = declare

    def has_requests(self) -> bool:
        """Whether the procedures will ask anything of the operator."""
        return True

    def completed(self, request: Note) -> Note:
        """With what only the timeline knows, as the request is passed on."""
        return request

    def follow_up(self, request: Note) -> Note | None:
        """What a person confirms later, while the procedure goes on. It is then announced."""
        return None

    def prompt(self, step: Any) -> str | None:
        """Empty if the step needs nobody, and None if a person cannot or must not do it."""
        return None

    def begin(self, step: Any) -> None:
        """Before the step is carried out."""

    def finish(self, step: Any) -> Iterable[Note]:
        """After it. Returns what the operator then announces."""
        return ()


class Procedures(Protocol):
    """Building this starts the station up. Its methods block."""

    def teach(self) -> StoredModel: ...

    def load(self, model: StoredModel) -> StoredModel:
        """Adopt a model, fitted again if the plan has another method. Returns the one in use."""

    def run(self, span: Span) -> None: ...


type Experiment = Callable[[Plan, StoredModel, Recorded, Record, Progress], None]


@dataclass(frozen=True)
class Scorer:
    metrics: Mapping[str, MetricKind]
    score: Callable[[Recorded, Any], Findings]
    """A pure function of the recording and the station's settings."""
    experiment: Experiment | None = None
    """Offline work after the run. It records its results for `score`."""


def lazily(module: str, function: str) -> Callable[..., Any]:
    """Imported when it is first called."""
    return lambda *arguments: getattr(import_module(module), function)(*arguments)


def score_in(module: str) -> Callable[[Recorded, Any], Findings]:
    return lazily(module, "score")


@dataclass(frozen=True, eq=False)
class Station:
    """The functions import what they need when called, so that `hil check` loads neither JAX nor SciPy."""

    name: str
    summary: str
    world: type[Schema]
    settings: type[Schema]
    teach: type[Schema]
    step: type[Step]
    roles: Mapping[str, Role]
    """In the order of the safe stop."""
    twin: Callable[[Plant, Plan, Record], Twin]
    """The Record takes the truth."""
    procedures: Callable[[Surroundings, Plan], Procedures]
    scorers: Mapping[str, Scorer]
    """The first always runs; a scenario adds others under `score`."""
    events: Mapping[str, str] = field(default_factory=dict)
    script: Callable[[Plan, Record], Script] = Script
    resolve: Callable[[Plan], Plan] = lambda plan: plan
    """Check the names in a plan and make its random draws. Raises InvalidValue."""
    uses: Callable[[Any], Mapping[str, Use]] = lambda settings: {}
    """A role that it does not name is controlled."""
    demands: Callable[[Plan], Iterable[Demand]] = lambda plan: ()
    is_twin_taught: Callable[[Plan], bool] = lambda plan: False
    main_error: str = ""
    """The metric that `hil compare` always watches."""
    assumed: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Keys of `world` that nobody has measured, each with a low and a high value. A study that ranks varies them."""
    times_real_time: float = 1000
    """About how fast its twin runs, for a study's estimate of its own time."""
    without_twin: Collection[str] = ()
    """The metrics that can be scored without the twin's truth."""
    about_faults: Collection[str] = ()
    """The metrics that mean nothing once a step has been skipped."""
    closed_loop: Collection[str] = ()
    """The metrics that a replay cannot give, because they follow from what the decisions made the rig do."""
    answers: Callable[[Recorded], Iterable[Answer]] = lambda recorded: ()
    rows: Callable[[Recorded, Any], Iterable[Row]] = lambda recorded, settings: ()
    replayer: Callable[[Plan, StoredModel, Record], Replayer] | None = None

    def use_of(self, role: str, settings: Any) -> Use:
        return self.uses(settings).get(role, "controls")


def station_names() -> list[str]:
    return sorted(registered(ENTRY_POINT_GROUP).names)


@cache
def find_station(name: str) -> Station:
    name = known_name(name, station_names(), "station", "station")
    return registered(ENTRY_POINT_GROUP)[name].load()
