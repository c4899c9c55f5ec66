"""A benchmark's results as tables, figures, data files and a page."""
