"""What fills a station's roles, and keeping it safe."""
