"""The scores of handcrafted and trained policies."""
