"""JINAbase, a compilation of metal-poor stars with a row for each star and paper."""

from pychem.catalog import cells
from pychem.catalog.surveys.survey import Rule, Survey

JINABASE = Survey(
    "jinabase",
    "JINAbase",
    signs=("sci_key|c_key|jina_?id|simbad_identifier", "key|priority|reference", "fe|feii|mg"),
    ids=("Name",),
    not_stars=tuple(
        Rule("being another paper's analysis of the same star", column, lambda key: cells.bits(key) > 1)
        for column in ("key", "Priority")
    ),
    bare="absolute",
)
