"""The granulate station's twin."""
