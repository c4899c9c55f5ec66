"""The tables of the source papers, from the `paper` commands."""
