"""A run while it lasts: of one station, a scenario, a line, and several scenarios in turn."""
