"""Where things lie on the granulate station's table. The sizes are those of the paper's rig."""

TRAVEL_MM = 300.0
FRAME_SIDE_MM = 100.0
WHITE_TILE_SIDE_MM = 30.0
SPOT_DIAMETER_MM = 10.0

# Assumed: the paper does not place them.
FRAME_CORNER_MM = (100.0, 100.0)
WHITE_TILE_CENTRE_MM = (60.0, 115.0)

EMPTY_FRAME = "metal"
"""The name under which the bare steel floor of the frame is taught and reported."""

SENSORS = ("vis", "nir")
