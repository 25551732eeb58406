"""The site. From the top of the repository: sphinx-build -W -c docs . out/site"""

import logging
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "site"))
# The theme's syntax colours would otherwise turn on every library's INFO messages.
logging.basicConfig(level=logging.WARNING, force=True)

project = html_title = "swirlmc"
language = "en_GB"
extensions = ["myst_nb", "manual"]

# The sources are the repository itself, so that one relative link works in both.
root_doc = "README"
include_patterns = ["*.md", "docs/*.md", "notebooks/*.md", "notebooks/*.ipynb"]
exclude_patterns = [".*", "out", "build", "swirlmc"]
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
smartquotes = False  # It would turn an option's -- into a dash.
nb_execution_mode = "off"
nb_merge_streams = True

html_theme = "furo"
html_math_renderer = "mathml"
html_static_path = ["site/site.css"]
html_css_files = ["site.css"]
html_copy_source = html_show_copyright = False
