"""Each module joins one station's pieces."""
