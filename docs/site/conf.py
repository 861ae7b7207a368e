"""Sphinx's settings. `python -m docs.site` gathers the pages, and runs it."""

import pychem

project = "pychem"
version = release = pychem.__version__
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc"]
html_theme = "furo"
html_title = "pychem"
html_show_copyright = html_copy_source = False
html_extra_path = ["../../build/manual/reports"]
exclude_patterns = ["reports"]
myst_heading_anchors = 4
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # The docstrings give the types, with units.
numpydoc_show_class_members = numpydoc_class_members_toctree = False
