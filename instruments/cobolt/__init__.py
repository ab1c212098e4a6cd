"""Lasers that take Cobolt's ASCII commands."""
