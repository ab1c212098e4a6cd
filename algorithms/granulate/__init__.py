"""Naming granulates and their shares from reflectance."""
