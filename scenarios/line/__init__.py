"""Three stations joined into a compounding line."""
