"""Mishearing words as a speech recogniser does."""
