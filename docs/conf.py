"""The manual as a site: `make docs`."""

from dialogue_gym import __version__

project = "dialogue_gym"
release = __version__
html_title = f"{project} {release}"
html_theme = "furo"
html_show_copyright = False
html_copy_source = False

extensions = ["myst_parser", "sphinx.ext.autodoc"]
myst_heading_anchors = 4
smartquotes = False

default_role = "code"  # docstrings put code between single backticks, as Markdown does
autodoc_typehints = "none"
autodoc_preserve_defaults = True
autodoc_member_order = "bysource"
toc_object_entries_show_parents = "hide"
