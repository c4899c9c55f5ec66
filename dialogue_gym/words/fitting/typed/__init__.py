"""Fitting the network that reads typed text."""
