"""The parts of the melt station."""

SENSORS = ("nir", "raman")
ZONES = ("zone1", "zone2", "zone3", "cell")
"""From the hopper to the die. Three barrel zones are assumed."""

# The paper's.
SLIT_WIDTH_MM = 25.0
SLIT_HEIGHT_MM = 4.0
LASER_NM = 785.0

FRESH_GRADE_MARK = "#"
"""`PP-EP548R#3` is the third fresh grade of that material."""
