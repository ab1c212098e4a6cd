"""The line's accounts, from its recording."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from scenarios.scoring import Recorded

FATES = ("good", "diverted", "off_spec")


def ledger_of(recorded: Recorded) -> dict[str, dict[str, float]]:
    """By lot: the kilograms delivered, and those found in each place."""
    ledger: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for topic, _, data in recorded.messages("truth/lot", "truth/sampled", "truth/parcel", "truth/stock"):
        if topic == "truth/parcel":
            entries = [(lot, data["fate"], kg) for lot, kg in data["kg"].items()]
        elif topic == "truth/stock":
            entries = [(each["lot"], each["place"], each["kg"]) for each in data["stock"]]
        else:
            entries = [(data["lot"], "delivered" if topic == "truth/lot" else "sampled", data["kg"])]
        for lot, place, kg in entries:
            ledger[lot][place] += kg
    return ledger


def totals_kg(ledger: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
    totals = {fate: sum(places.get(fate, 0) for places in ledger.values()) for fate in FATES}
    return totals | {"scrap": totals["diverted"] + totals["off_spec"]}


def unaccounted_kg(places: Mapping[str, float]) -> float:
    return 2 * places["delivered"] - sum(places.values())


def lots_in_orders(recorded: Recorded) -> dict[int, Counter[Any]]:
    """The kilograms of each lot in what was kept of each order."""
    orders: dict[int, Counter[Any]] = defaultdict(Counter)
    for _, _, parcel in recorded.messages("truth/parcel"):
        if parcel["fate"] != "diverted":
            orders[parcel["order"]].update(parcel["kg"])
    return orders
