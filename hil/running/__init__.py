"""A run while it lasts: of one station, of a scenario, and of a line."""
