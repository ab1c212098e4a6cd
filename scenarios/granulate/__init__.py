"""The granulate station's procedures and scorers."""
