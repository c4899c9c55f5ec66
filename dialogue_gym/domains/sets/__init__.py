"""Several domains that one dialogue can move between."""
