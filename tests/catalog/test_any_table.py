"""Whatever the columns and cells, a table is read or refused: nothing else is raised."""

import contextlib

from hypothesis import given, settings
from hypothesis import strategies as st

from pychem import InputError, catalog

NAMES = """Name Star ID source_id APOGEE_ID sobject_id star_id Cluster Ref EXTRATARG ASPCAPFLAG SNR flag_sp
[Fe/H] e_[Fe/H] E_[Fe/H] feh Fe Mg V MG_FE MG_FE_FLAG flag_Mg_fe l_[Mg/Fe] o_[Mg/Fe] [Mg/Fe]NLTE [Y/Mg] A(Li) A(V) [M/H]
[C/M] fem_gspspec mh_gspspec err ul Species ion [X/Fe] [X/H] logeps Abund age logAge e_age l_age age16 age84 Teff
ra dec l b dist R z Rgal Zgal flags_gspspec""".split()  # noqa: SIM905
CELLS = [
    "",
    "0",
    "1",
    "4",
    "-1.5",
    "0.25",
    "7.4",
    "-9999.99",
    "1e300",
    "<0.3",
    "<",
    "a",
    "Fe I",
    "Mg",
    "1:2:3",
    "9" * 20,
]
COLUMNS = st.lists(st.sampled_from(CELLS), min_size=3, max_size=3) | st.sampled_from(
    [["0.1", "-0.2", "0.3"], ["Fe I", "Fe II", "Mg I"], ["a", "a", "a"], ["", "", ""], ["4", "4", "4"]]
)


@settings(max_examples=120, deadline=None)
@given(st.dictionaries(st.sampled_from(NAMES), COLUMNS, min_size=2, max_size=7), st.sampled_from([None, "Fe"]))
def test_any_table(tmp_path_factory, columns, relative_to):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("".join(",".join(row) + "\n" for row in [columns, *zip(*columns.values(), strict=True)]))
    with contextlib.suppress(InputError):
        stars = catalog.read(path, relative_to=relative_to)
        assert catalog.describe(stars)["stars"] == len(stars.result_columns()) == len(stars.to_pandas()) <= 3
        assert len(catalog.stack([stars, stars])) == 2 * len(stars.join(stars))
