"""What is kept of an item's frames."""

from collections.abc import Sequence

Shot = tuple[bytes, Sequence[int]]
"""A frame, and an item's box in it."""
