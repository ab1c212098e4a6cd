"""GRBL 1.1 motion controllers."""
