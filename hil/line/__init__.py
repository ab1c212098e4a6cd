"""Joining the stations of a scenario into a line."""
