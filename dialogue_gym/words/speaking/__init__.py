"""Putting users' acts into words."""
