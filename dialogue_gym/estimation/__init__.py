"""Fitting any kind of model to a corpus."""
