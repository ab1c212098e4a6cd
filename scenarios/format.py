"""The scenario file. Each station supplies the schemas of `world`, `settings`, `teach` and the timeline's steps."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from instruments.errors import InvalidValue
from instruments.files.schema import InputFile, NonNegative, PlainName, Schema
from scenarios.checks import Check
from scenarios.line.setup import LineSection

MAX_DURATION_S = 30 * 86400
MAX_STEPS = 100_000

Seed = Annotated[int, Field(ge=0, lt=2**63)]


class Step(Schema):
    """The base of each station's timeline steps."""

    ACTIONS: ClassVar[tuple[str, ...]] = ()
    """If there are any, a step has exactly one of these keys."""

    at_s: NonNegative
    """From the start of the `run` procedure, which follows warming up and teaching."""

    @model_validator(mode="after")
    def _one_action(self) -> Self:
        if self.ACTIONS and sum(getattr(self, key) is not None for key in self.ACTIONS) != 1:
            *others, last = map(repr, self.ACTIONS)
            raise InvalidValue(f"a step has exactly one of {', '.join(others)} and {last}")
        return self


class BenchStep(Schema):
    """A step that any station's timeline may hold."""

    at_s: NonNegative | None = None
    """A wire fault without one stands from before start-up."""
    sample: Annotated[str, Field(min_length=1, max_length=100)] | None = None
    """The operator takes a grab sample, with this label."""
    wire_fault: str | None = None
    device: str | None = None

    @model_validator(mode="after")
    def _one_action(self) -> Self:
        if (self.sample is None) == (self.wire_fault is None) or (self.wire_fault is None) != (self.device is None):
            raise InvalidValue("such a step has either 'sample', or 'wire_fault' and 'device'")
        if self.sample and self.at_s is None:
            raise InvalidValue("'at_s' is missing")
        return self


class StationSection(Schema):
    station: str | None = None
    method: Literal["default", "paper"] = "default"
    """A user's own method is named on the command line only, so that loading a file never runs code."""
    teach: Any = None
    model: InputFile | None = None
    world: Any = None
    settings: Any = None
    timeline: list[Any] = Field(default_factory=list, max_length=MAX_STEPS)
    score: list[str] | None = None

    @model_validator(mode="after")
    def _taught_or_given_a_model(self) -> Self:
        if self.station and ("teach" in self.model_fields_set) == (self.model is not None):
            raise InvalidValue("give either 'teach' or 'model'", *["model"] * bool(self.model))
        return self


class ScenarioFile(StationSection):
    """One station's keys stand at the top level. Several stations stand under `stations`, each with a name."""

    version: Literal[1] = 1
    name: PlainName
    description: str = ""
    seed: Seed = 0
    duration_s: Annotated[float, Field(ge=0, le=MAX_DURATION_S)] | None
    """None runs until it is stopped."""
    bench: Literal["twin", "wire"] = "twin"
    """Unless the user names another."""
    stations: dict[PlainName, StationSection] = Field(default_factory=dict, max_length=16)
    line: LineSection | None = None
    """Joins the stations with one stream of material."""
    expect: list[Check] = Field(default_factory=list)

    @model_validator(mode="after")
    def _one_way_to_name_stations(self) -> Self:
        if not self.stations and not self.station:
            raise InvalidValue("'station' is missing")
        if self.line and self.duration_s is None:
            raise InvalidValue("a line's shift needs an end", "duration_s")
        for key in StationSection.model_fields:
            if self.stations and key in self.model_fields_set:
                raise InvalidValue(f"with 'stations', '{key}' belongs under each station's name", key)
        for name, section in self.stations.items():
            if not section.station:
                raise InvalidValue("'station' is missing", "stations", name)
        return self
