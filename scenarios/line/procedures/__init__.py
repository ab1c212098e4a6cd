"""What runs the line."""
