"""What became of the line's material."""
