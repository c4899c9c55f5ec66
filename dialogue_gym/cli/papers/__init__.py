"""The commands that repeat the papers' experiments."""
