import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pychem import InputError, catalog, gce

FIDUCIAL = """# The fiducial Milky Way
initialize_radius = 10. # kpc
initialize_time_tot = 12000.
initialize_imf = kroupa
mass_bins_dm_high = 1.
yields_snii_dir = limongi06/iso_yields/
yields_snia_model = w70
yields_r_elements = Ba, Eu
yields_s_elements = Ba,
snia_dtd_func = exponential
snia_dtd_snia_fraction = 0.135
inflows_func = exp
inflows_mgas_init = 2e10
inflows_M1 = 3.5e11
inflows_b1 = 6000.
warmgasres_warmgas = False
outflows_eta_outflow = 2.5
sf_nu_kslaw = 1.5e-9
sf_N_kslaw = 1.
"""


def read(folder, text):
    (folder / "sim0.cfg").write_text(text)
    return gce.read_model(folder / "sim0.cfg")


def changed(lines):
    keys = {line.split("=")[0] for line in lines.split(";")}
    return "\n".join([line for line in FIDUCIAL.splitlines() if line.split("=")[0] not in keys] + lines.split(";"))


def test_the_command_runs_a_file_and_writes_flexces_table(command, tmp_path):
    (tmp_path / "sim0.cfg").write_bytes(b"\xef\xbb\xbf" + FIDUCIAL.replace("\n", "\r\n").encode())
    assert command("evolve", tmp_path / "sim0.cfg", "-o", tmp_path / "track.csv", "--ab0", tmp_path / "ab0.txt")[0] == 0
    track, stars = (
        gce.evolve(gce.MW_FID, elements=[*gce.PAPER_ELEMENTS, "Ba", "Eu"], scheme="flexce"),
        catalog.read(tmp_path / "ab0.txt"),
    )
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "track.csv"), track.to_pandas())
    assert list(stars.table)[:4] == ["Time", "Survivors", "[Fe/H]", "[C/Fe]"]
    np.testing.assert_allclose(stars["Time"], 30 * np.arange(1, 401))
    np.testing.assert_allclose(stars["[Ni/H]"], track.ratio("Ni"), atol=2e-5)


def test_keys_left_out_take_flexces_defaults(tmp_path):
    model, _ = read(tmp_path, "inflows_M1 = 1e10\ninflows_b1 = 300\ninflows_M2 = 6e11\ninflows_b2 = 14000")
    expected = {"eta": 1, "nu": 2.5e-10, "schmidt_index": 1.4, "warm_share": 0.99, "delays_fraction": 0.078}
    assert model == gce.Model(0, gce.DoubleInflow(1e10, 0.3, 6e11, 14)).replace(**expected)


@pytest.mark.parametrize(
    ("lines", "changes"),
    [
        (
            "initialize_imf = power_law;initialize_imf_alpha = [1.0, 2.35];initialize_imf_mass_breaks = 0.6,",
            {"imf": "bell"},
        ),
        (
            "outflows_outflow_source = stellar_ejecta;warmgasres_warmgas = True",
            {"eta": 0, "ejecta_loss": 0.15, "warm_share": 0.84},
        ),
        ("inflows_func = custom;inflows_inflow_rate = [1e6, 2e6]", {"inflow": (1e9, 2e9)}),
        ("outflows_variable_eta = 1, 2;yields_snia_model = wdd2", {"eta": (1, 2), "ia_model": "WDD2"}),
        (
            "inflows_func = te-t;inflows_inflow_ab_pattern = recycled",
            {"inflow": "delayed", "inflow_pattern": "recycled"},
        ),
        ("snia_dtd_func = power_law;snia_dtd_snia_fraction = None", None),
    ],
)
def test_settings(tmp_path, lines, changes):
    if changes is None:  # The other law's key has no meaning here, and is not ignored.
        with pytest.raises(InputError, match="snia_dtd_snia_fraction"):
            read(tmp_path, changed(lines))
    else:
        assert read(tmp_path, changed(lines))[0] == gce.MW_FID.replace(**changes)


@pytest.mark.parametrize(
    "line",
    [
        "sf_colour = blue",
        "initialize_imf = chabrier",
        "yields_agb_dir = mine/",
        "sf_N_kslaw = one",
        "yields_r_elements = Eu",
    ],
)
def test_what_is_not_supported_is_refused_by_name(tmp_path, line):
    with pytest.raises(InputError, match=line.split()[0]):
        read(tmp_path, changed(line))


@given(st.sampled_from(FIDUCIAL.splitlines()[1:]), st.text("0123456789.e-,[]=# Noneinf", max_size=8))
def test_any_value_runs_or_is_refused(tmp_path_factory, line, value):
    try:
        model, options = read(tmp_path_factory.getbasetemp(), changed(f"{line.split('=')[0]}= {value}"))
        track = gce.evolve(model, **options | {"end_time": min(options["end_time"], 1)})
    except InputError:
        return
    assert not track.to_pandas().isna().any(axis=None)


def test_a_model_in_toml(tmp_path):
    (tmp_path / "a.toml").write_text(
        'dt = 0.01\n[model]\nlike = "dwarf-fid"\ninflow = {law = "delayed", mass = 1e10, time = 2}\nimf = "bell"'
    )
    assert gce.read_model(tmp_path / "a.toml") == (
        gce.DWARF_FID.replace(inflow=gce.DelayedInflow(1e10, 2), imf=gce.BELL),
        {"dt": 0.01},
    )


@pytest.mark.parametrize(
    "changes",
    [
        {"end_time": 5.4, "start_age": 13.2, "scale_Mg": 1.3, "scale_Fe_ia": 0.7, "yields": "nomoto13"},
        {"yields": {"cc": {"O": 0.01}, "ia": {"Fe": 1e-3}, "solar": {"O": 0.006}}, "delays": "power_law"},
        {"imf_lightest": 0.08, "inflow": "constant_gas", "pause": (1, 2), "eta": [1, 2], "ia_model": "N100"},
        {"yields": gce.Yields(agb_stars="karakas16", type_ia=pd.DataFrame({"model": ["mine"], "Fe": [0.7]}))},
    ],
)
def test_a_model_written_as_toml_reads_back_equal(tmp_path, changes):
    model = gce.DWARF_FID.replace(**changes)
    (tmp_path / "a.toml").write_text(gce.model_toml(model, ["Fe"]))
    (tmp_path / "b.toml").write_text('[model]\nlike = "a.toml"\nnu = 3e-10')
    assert gce.read_model(tmp_path / "a.toml") == (model, {"elements": ["Fe"]})
    assert gce.read_model(tmp_path / "b.toml")[0] == model.replace(nu=3e-10)


@pytest.mark.parametrize("output", ["y/solar.csv", "y/track.csv", "a.toml", "b.toml"])
def test_no_input_is_overwritten(command, tmp_path, output):
    (tmp_path / "y").mkdir()
    files = {"y/solar.csv": "element,log_eps\nFe,7.5\n", "a.toml": 'yields = "y"', "b.toml": '[model]\nlike = "a.toml"'}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert command("evolve", tmp_path / "b.toml", "-o", tmp_path / output)[0] == 1
    assert command("evolve", "--yields", tmp_path / "y", "--ab0", tmp_path / "y/solar.csv")[0] == 1
    assert {name: (tmp_path / name).read_text() for name in files} == files
    assert command("evolve", tmp_path / "b.toml", "-o", tmp_path / "track.csv")[0] == 0


def test_the_command_takes_names_of_models_yields_and_schemes(command, tmp_path):
    options = ["--yields", "nomoto13", "--scheme", "flexce", "--elements", "Y,Fe", "-o", tmp_path / "track.csv"]
    assert command("evolve", "dwarf-fid", *options)[0] == 0
    expected = gce.evolve(gce.DWARF_FID, yields="nomoto13", scheme="flexce", elements="Y Fe")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "track.csv"), expected.to_pandas())
