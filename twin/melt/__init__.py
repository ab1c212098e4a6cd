"""The melt station's twin."""
