"""What-if studies: many runs of a scenario, and one answer."""
