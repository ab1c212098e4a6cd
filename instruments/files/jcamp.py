"""JCAMP-DX: plain or compressed XYDATA, XYPOINTS, and linked blocks of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from instruments.errors import InputError
from instruments.files.headings import axis_meaning, axis_unit, names_an_axis, plain, value_meaning
from instruments.files.joining import joined
from instruments.files.measured import Acquisition, Meaning, Measured, measured, named_after
from instruments.readings import Floats

MARK = re.compile(r"(?im)\A\s*(\$\$.*\s+)*##\s*(title|jcamp-?dx)\s*=")
MAX_POINTS = 5_000_000
"""Of all blocks, because one short line can repeat a value any number of times."""
SQUEEZED, DIFFERENCES, REPEATS = "ihgfedcba@ABCDEFGHI", "rqponmlkj%JKLMNOPQR", "STUVWXYZs"
_PLAIN_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_PLAIN = re.compile(rf"{_PLAIN_NUMBER}|[^\s,;]")
_COMPRESSED = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:E[-+]\d\d(?!\d))?|[@%A-Za-s]\d*\.?\d*|[^\s,;]")


@dataclass
class _Block:
    path: Path
    line: int
    labels: dict[str, str] = field(default_factory=dict)
    rows: list[tuple[int, str]] = field(default_factory=list)

    @property
    def where(self) -> str:
        return f"{self.path}:{self.line}"

    def data(self) -> Iterator[tuple[str, str]]:
        """Each row's place, and its text with decimal points."""
        has_commas = any("," in self.labels.get(label, "") for label in ("FIRSTX", "LASTX", "FIRSTY"))
        for line, row in self.rows:
            yield f"{self.path}:{line}", re.sub(r"(?<=\d),(?=\d)", ".", row) if has_commas else row

    def number(self, label: str, default: float | None = None) -> float:
        typed = self.labels.get(label, "").replace(",", ".")
        if not typed and default is not None:
            return default
        if not re.fullmatch(_PLAIN_NUMBER, typed) or not abs(float(typed)) < 1e100:
            raise InputError(f"{self.where}: ##{label} is {f'{typed[:40]!r}, not a number' if typed else 'missing'}")
        return float(typed)


def read_jcamp(path: Path, text: str) -> Measured:
    blocks = list(_blocks(path, text))
    if not (spectra := [block for block in blocks if block.labels.keys() & {"XYDATA", "XYPOINTS"}]):
        raise InputError(f"{path}:1: it holds no ##XYDATA or ##XYPOINTS; peak tables and NTUPLES are not read")
    if sum(abs(block.number("NPOINTS", 0)) for block in spectra) > MAX_POINTS:
        raise InputError(f"{path}: it has more points than the limit of {MAX_POINTS:,}")
    parts = [_spectrum(block) for block in spectra]
    ids = named_after(path, len(parts))
    titles = [block.labels.get("TITLE", "").upper() for block in spectra]
    # SpectraSuite saves the raw sample, dark and reference, and gives each the unit of the result that it leaves out.
    if len(titles) == 3 and "DARK SPECTRUM" in titles[1] and "REFERENCE SPECTRUM" in titles[2]:
        whole = joined([replace(part, quantity="counts", is_percent=False) for part in parts])
        time_s, averages = spectra[0].number(".ACQUISITIONTIME", 0) / 1000, round(spectra[0].number(".AVERAGES", 0))
        whole = replace(whole, acquisition=Acquisition("", time_s or None, averages or None, whole.values[0]))
        return replace(whole, labels=whole.labels | {"block": ["sample", "dark", "reference"]}).with_ids(ids)
    return joined(parts).with_ids(ids)


def _blocks(path: Path, text: str) -> Iterator[_Block]:
    opened, label, number = list[_Block](), "", 0
    for number, whole in enumerate(text.rstrip().split("\n"), start=1):
        line = whole.partition("$$")[0].strip()
        if line.startswith("##"):
            name, _, value = line[2:].partition("=")
            label = re.sub(r"[\s/_-]", "", name).upper()
            if not opened or (label == "TITLE" and "TITLE" in opened[-1].labels):
                opened.append(_Block(path, number))
            if label == "END":
                yield opened.pop()
            else:
                opened[-1].labels[label] = value.strip()
        elif line and opened and label in ("XYDATA", "XYPOINTS"):
            opened[-1].rows.append((number, line))
    if opened:
        raise InputError(f"{path}:{number}: the file is cut short: the block from line {opened[-1].line} has no ##END")


def _spectrum(block: _Block) -> Measured:
    form = plain(block.labels.get("XYDATA") or block.labels.get("XYPOINTS", ""))
    stated = round(block.number("NPOINTS", None if "++" in form else 0))
    axis: Floats
    if re.fullmatch(r"\(x\+\+\(y\.\.y\)\)", form):
        values = _ordinates(block, stated)
        axis = np.linspace(block.number("FIRSTX"), block.number("LASTX"), len(values))
    elif re.fullmatch(r"\(xy(\.\.xy)?\)", form):
        axis, values = _pairs(block)
        axis[:] = axis * block.number("XFACTOR", 1)
    else:
        raise InputError(
            f"{block.where}: the form '{form[:40].upper()}' is not read; only (X++(Y..Y)) and (XY..XY) are"
        )
    if len(values) != (stated or len(values)):
        raise InputError(f"{block.where}: ##NPOINTS announces {stated} points, but the data hold {len(values)}")
    return measured(block.path, block.line, axis, values[None] * block.number("YFACTOR", 1), _meaning(block))


def _meaning(block: _Block) -> Meaning:
    unit, where = block.labels.get("XUNITS", ""), f"{block.where}: ##XUNITS"
    axis = axis_meaning(unit, where) if names_an_axis(unit) else axis_unit(unit, where)
    is_raman = "raman" in plain(block.labels.get("DATATYPE", ""))
    return axis.of(Meaning("", "raman") if is_raman else value_meaning(block.labels.get("YUNITS", "")))


def _pairs(block: _Block) -> tuple[Floats, Floats]:
    numbers = []
    for where, row in block.data():
        cells = _PLAIN.findall(row)
        if len(cells) % 2:
            raise InputError(f"{where}: this line does not hold whole pairs of numbers")
        numbers += [_plain_number(cell, where) for cell in cells]
    return np.array(numbers[::2]), np.array(numbers[1::2])


def _ordinates(block: _Block, stated: int) -> Floats:
    # E is a digit in the compressed forms and an exponent in the plain one.
    is_compressed = any(re.search(r"[@%A-DF-Za-df-s]", row) for _, row in block.rows)
    is_compressed |= not any(re.search(r"[\s,+-]", row) for _, row in block.rows)
    values, is_checked = list[float](), False
    for where, row in block.data():
        tokens = (_COMPRESSED if is_compressed else _PLAIN).findall(row)[1:]
        own, ends_in_difference = _expanded(tokens, stated + 1 - len(values), where)
        # After a difference, the next line begins by repeating the last value.
        if is_checked and own:
            check = own.pop(0)
            is_closing_zero = check == 0 and not own and len(values) == stated
            if abs(check - values[-1]) > 1e-9 * abs(check) + 1e-6 and not is_closing_zero:
                cause = f"the line begins with {check:.12g}, but the one before ended with {values[-1]:.12g}"
                raise InputError(f"{where}: the data are damaged: {cause}")
        values += own
        is_checked = ends_in_difference
    return np.array(values)


def _expanded(tokens: list[str], most: int, where: str) -> tuple[list[float], bool]:
    """One line's values, and whether the last came from a difference."""
    values, step = list[float](), None
    for token in tokens:
        mark, digits = token[0], token[1:40]
        if mark in SQUEEZED:
            values.append(_digits(SQUEEZED.index(mark) - 9, digits))
            step = None
        elif mark in DIFFERENCES and values:
            step = _digits(DIFFERENCES.index(mark) - 9, digits)
            values.append(values[-1] + step)
        elif mark in REPEATS and values:
            if len(values) + (more := int(_digits(REPEATS.index(mark) + 1, digits)) - 1) > most:
                raise InputError(f"{where}: the data hold more points than ##NPOINTS announces")
            values += [values[-1] + (step or 0) * times for times in range(1, more + 1)]
        else:
            values.append(_plain_number(token, where))
            step = None
    return values, step is not None


def _digits(first: int, rest: str) -> float:
    return float(f"{first}{rest}")


def _plain_number(token: str, where: str) -> float:
    if token == "?":
        return np.nan
    if not re.fullmatch(_PLAIN_NUMBER, token) or not abs(float(token)) < 1e100:
        raise InputError(f"{where}: '{token[:40]}' is not a number")
    return float(token)
