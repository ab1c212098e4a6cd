"""The granulate station's hardware."""
