"""Pure functions of a melt recording."""
