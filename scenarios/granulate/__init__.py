"""The granulate station's scenario sections, procedures and scorers."""
