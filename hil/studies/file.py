"""The study file."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from instruments.errors import InvalidValue
from instruments.files.document import Document
from instruments.files.schema import Percent, PlainName, Schema

MAX_FACTORS = 20

Changes = dict[str, Any]
"""Values by the dotted keys of a scenario."""
Names = Annotated[list[str], BeforeValidator(lambda typed: [typed] if isinstance(typed, str) else typed)]


class FactorEntry(Schema):
    key: Names | None = None
    """What it sets. By default, the factor's name."""
    label: str = ""
    """For axes, with the unit."""
    values: Annotated[list[Any], Field(min_length=1)] | None = None
    range: tuple[float, float] | None = None
    steps: Annotated[int, Field(ge=2)] | None = None
    """The values that a grid or a search takes from the range."""
    log: bool = False
    whole: bool = False
    choices: Annotated[dict[str, Changes | None], Field(min_length=1)] | None = None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if sum(form is not None for form in (self.values, self.range, self.choices)) != 1:
            raise InvalidValue("a factor has exactly one of 'values', 'range' and 'choices'")
        if not self.range and (self.steps or self.whole):
            raise InvalidValue("'steps' and 'whole' go with 'range'")
        if self.choices and self.key:
            raise InvalidValue("each choice names its own keys", "key")
        if self.range and self.range[0] >= self.range[1]:
            raise InvalidValue("a range must rise", "range")
        if self.range and self.log and self.range[0] <= 0:
            raise InvalidValue("with 'log', a range starts above zero", "range")
        return self


class Rank(Schema):
    factor: str
    lower: Names = Field(default_factory=list)
    """Metrics of which less is better."""
    higher: Names = Field(default_factory=list)
    margin_pct: Percent = 2
    """A lead of less than this share of the metric is a tie."""

    @model_validator(mode="after")
    def _by_something(self) -> Self:
        if not (self.lower or self.higher):
            raise InvalidValue("name the metrics to rank by, under 'lower' or 'higher'")
        return self


def _as_entry(typed: Any) -> Any:
    return {"values": typed} if isinstance(typed, list) else typed


class StudyFile(Schema):
    version: Literal[1] = 1
    name: PlainName
    question: str = ""
    scenario: str | None = None
    """A built-in name or a file. A factor may set it instead."""
    set: Changes = Field(default_factory=dict)
    factors: dict[str, Annotated[FactorEntry, BeforeValidator(_as_entry)]] = Field(min_length=1, max_length=MAX_FACTORS)
    design: Literal["grid", "sobol", "search"] = "grid"
    samples: Annotated[int, Field(ge=8)] = 64
    """Of a Sobol design, which makes two more points than it has factors from each."""
    search: str | None = None
    """The factor along which a search goes. By default, the last."""
    replicates: Annotated[int, Field(ge=1)] = 3
    seed: Annotated[int, Field(ge=0, lt=2**62)] = 0
    retrain: bool = True
    metrics: Annotated[Names, Field(max_length=12)] = Field(default_factory=list)
    """Those that the report shows. By default, those that are ranked or checked."""
    rank: Rank | None = None
    assumed: Annotated[dict[str, tuple[Any, Any]], Field(min_length=1, max_length=15)] | None = None
    """A low and a high value of each constant that a ranking must withstand. By default, the station's own."""

    @model_validator(mode="after")
    def _suits_its_design(self) -> Self:
        for key, design in (("samples", "sobol"), ("search", "search"), ("rank", "grid")):
            if key in self.model_fields_set and self.design != design:
                raise InvalidValue(f"'{key}' goes with 'design: {design}'", key)
        if self.samples & (self.samples - 1):
            raise InvalidValue(f"this must be a power of two, such as {2 ** self.samples.bit_length()}", "samples")
        if self.assumed and not self.rank:
            raise InvalidValue("'assumed' goes with 'rank'; otherwise make each a factor", "assumed")
        return self


def is_study(document: Document) -> bool:
    return "factors" in map(str.casefold, document.data)
