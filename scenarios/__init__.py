"""The scenario format, checks, and each station's procedures and scorers."""
