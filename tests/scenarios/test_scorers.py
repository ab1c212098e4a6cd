import subprocess
import sys

SCORE_NOTHING = """
import sys, types
from hil.station import find_station

recorded = types.SimpleNamespace(messages=lambda *topics: iter(()))
for station in map(find_station, ("granulate", "melt", "conveyor", "dma")):
    for scorer in station.scorers.values():
        scorer.score(recorded, station.settings())
print("jax" in sys.modules)
"""


def test_every_scorer_copes_with_an_empty_recording_and_none_loads_jax():
    assert subprocess.check_output([sys.executable, "-c", SCORE_NOTHING], text=True) == "False\n"
