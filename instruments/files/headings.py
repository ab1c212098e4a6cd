"""The units and quantities that headings name."""

import re
import unicodedata
from collections.abc import Iterable

from instruments.errors import InputError
from instruments.files.measured import Meaning, Quantity

UNITS = {
    r"nm|nanomet(er|re)s?": Meaning("nm"),
    r"[uμ]m|microns?|mi[ck]romet(er|re)s?": Meaning("nm", axis_factor=1000),
    r"a|angstro?e?ms?": Meaning("nm", axis_factor=0.1),
    r"1/cm|/cm|r?cm\^?[({]?-?1[)}]?|percm|invcm|wavenumbers?": Meaning("1/cm"),
}
QUANTITIES: dict[Quantity, str] = {
    "reflectance": r"r(?=%)|(?<=%)r|refl|refle(ct|x|kt|tt)(ance|ion|ivity|ancia|anz|anza|ionsgrad)",
    "transmittance": r"t(?=%)|(?<=%)t|trans|trans?mi(ttance|ssion|tancia|ttanza|ssionsgrad)",
    "absorbance": r"abs|absor[bp](ance|tion|ancia|anz|anza)|assorbanza|extin[ck]tion|log(10)?1/[rt]|-log(10)?[rt]",
    "raman": r"raman(intensity|counts)?",
    "counts": r"(adc|raw)?counts?|cts|scope",
}
_AXIS_NAME = re.compile(
    r"(raman(?:shifts?|verschiebung)?|shift|wave(?:lengths?|numbers?)?|wellen(?:lange|laenge|zahl)|wl|wvl|wn|lambda|λ"
    r"|longueurd.?onde|nombred.?onde|longituddeonda|numerodeonda|lunghezzad.?onda|golflengte|energy|frequency)(.*)"
)
_BRACKETS = re.compile(r"(.*?)[\[(](.*)[\])]")


def plain(heading: str) -> str:
    """Without case, spaces, accents or superscripts."""
    letters = unicodedata.normalize("NFKD", heading[:200].replace("\N{MINUS SIGN}", "-")).casefold()
    return re.sub(r"[\s_\"#\u0300-\u036f\ufeff]", "", letters).replace("\N{MINUS SIGN}", "-")


def known_unit(typed: str) -> Meaning | None:
    unit = re.sub(r"^[\[(](.*)[\])]$", r"\1", plain(typed))
    return next((meaning for pattern, meaning in UNITS.items() if re.fullmatch(pattern, unit)), None)


def axis_unit(typed: str, where: str) -> Meaning:
    if not plain(typed):
        return Meaning()
    if not (meaning := known_unit(typed)):
        raise InputError(f"{where}: the axis has the unknown unit '{typed.strip()[:40]}'; use nm, µm, Å or 1/cm")
    return meaning


def names_an_axis(heading: str) -> bool:
    return _axis_parts(heading) is not None


def axis_meaning(heading: str, where: str) -> Meaning:
    """Of a heading such as 'Wavelength (µm)'. One that names no axis says nothing, unless it has a unit."""
    bracketed = _BRACKETS.fullmatch(plain(heading))
    name, unit = _axis_parts(heading) or ("", bracketed[2] if bracketed else "")
    as_typed = re.search(re.escape(unit), heading, re.IGNORECASE)
    meaning = axis_unit(as_typed[0] if as_typed else unit, where)
    if name.startswith("raman") and meaning.unit != "nm":
        return Meaning("1/cm", "raman")
    return Meaning("1/cm") if not unit and re.search("number|zahl|nombre|numero", name) else meaning


def value_meaning(heading: str) -> Meaning:
    """Of 'Reflectance (%)', '%T' or 'PE [counts]', but not of a sample that is called 'Reflectance tile'."""
    whole = plain(heading)
    bracketed = _BRACKETS.fullmatch(whole)
    for part in (re.sub(r"[\[\]()]", "", whole), *(bracketed.groups() if bracketed else ())):
        for quantity, pattern in QUANTITIES.items():
            if re.fullmatch(rf"(?:%|percent)?(?:{pattern})[/,]?(?:in)?(?:%|percent|pct|a\.?u\.?|units?)?[.\d]*", part):
                return Meaning("", quantity, quantity.endswith("tance") and bool(re.search("%|percent|pct", whole)))
    return Meaning()


def one_meaning(meanings: Iterable[Meaning], where: str, remedy: str) -> Meaning:
    """What all of them say. Two that disagree are an error."""
    distinct = set(meanings)
    if len(quantities := sorted({each.quantity for each in distinct} - {""})) > 1:
        raise InputError(f"{where}: the quantity is ambiguous, since it holds {' and '.join(quantities)}; {remedy}")
    is_stated = all(each.quantity for each in distinct)
    return Meaning("", quantities[0], all(each.is_percent for each in distinct)) if is_stated else Meaning()


def _axis_parts(heading: str) -> tuple[str, str] | None:
    """Its name and its unit."""
    if (whole := plain(heading)) != "a" and not whole.startswith("wave") and known_unit(whole):
        return "", whole
    if not (match := _AXIS_NAME.fullmatch(whole)):
        return None
    name, rest = match[1], match[2].rstrip(":")
    if name == "raman" and not known_unit(rest):
        return None  # it heads the values
    if bracketed := re.fullmatch(r"[\[(](.*)[\])]|(?:/|,|in)(.+)", rest):
        return name, bracketed[1] or bracketed[2] or ""
    is_unit = not rest or known_unit(rest.strip(".")) or re.fullmatch(r"m?ev|[gt]?hz|[mcp]?m|px", rest)
    return (name, rest.strip(".")) if is_unit else None
