import dataclasses

import numpy as np
import pytest

from pychem import InputError, gce


def oxygen_and_iron(**changes):
    return gce.evolve(gce.MW_FID.replace(end_time=3, **changes), elements="O Fe").abundances


def test_own_yields_change_only_the_call_that_has_them(tmp_path):
    (tmp_path / "solar.csv").write_text("Element;Log_eps\nFE;7,50\nLa;1,1\n")
    (tmp_path / "r_process.csv").write_text("mass,la\n10,1e-7\n20,1e-7\n")
    own = gce.evolve(gce.MW_FID, elements="Fe La", yields=gce.Yields.read(tmp_path))
    np.testing.assert_allclose(own.ratio("Fe"), gce.evolve(gce.MW_FID).ratio("Fe") - 0.03, atol=1e-6)
    assert np.isfinite(own.ratio("La")).all()
    (tmp_path / "r_process.csv").write_text("mass,Xx\n10,1\n")
    with pytest.raises(InputError, match="Check Xx"):
        gce.Yields.read(tmp_path)


def test_tables_cannot_be_changed():
    before, yields = oxygen_and_iron(), gce.Yields.published()
    table = yields.massive_stars.to_pandas()
    table["O"] *= 2
    with pytest.raises(dataclasses.FrozenInstanceError):
        yields.massive_stars = table
    own = gce.Yields(massive_stars=table)
    table["O"] = 0
    np.testing.assert_array_equal(oxygen_and_iron(), before)
    np.testing.assert_allclose((oxygen_and_iron(yields=own) - before)[:, 0], np.log10(2), atol=0.04)


def test_an_agb_table_with_barium_does_not_get_the_s_process_twice(tmp_path):
    gce.Yields().agb_stars.to_pandas().assign(Ba=0.0).to_csv(tmp_path / "agb_stars.csv", index=False)
    none = gce.Yields(s_process=gce.Yields().s_process.to_pandas().assign(Ba=0.0))
    own, without, usual = (
        gce.evolve(gce.MW_FID, elements="Ba", yields=each).abundances[-1, 0] for each in (tmp_path, none, None)
    )
    assert own == pytest.approx(without, abs=1e-4)
    assert usual > own + 0.05


def test_a_scale_changes_only_its_own_element_and_channel():
    plain = oxygen_and_iron()
    np.testing.assert_allclose(oxygen_and_iron(scale_O=3) - plain, [[np.log10(3), 0]] * 100, atol=1e-12)
    parts = [10 ** oxygen_and_iron(**{f"scale_Fe_{channel}": 2})[:, 1] for channel in ("cc", "agb", "ia")]
    np.testing.assert_allclose(sum(parts), 4 * 10 ** plain[:, 1], rtol=1e-3)
    np.testing.assert_allclose(parts[2][:4], 10 ** plain[:4, 1], rtol=1e-12)  # No Type Ia explodes before 0.15 Gyr.
    np.testing.assert_allclose(oxygen_and_iron(scale_ia=0), oxygen_and_iron(delays_fraction=0), atol=0.003)


def test_sets_are_an_axis_of_a_grid_and_make_all_that_they_claim():
    tracks = gce.evolve(gce.Grid({"yields": list(gce.YIELD_SETS)}), elements="O Mg Fe")
    assert len(np.unique(tracks.ratio("Mg", "Fe")[:, -1].round(3))) == 5
    for name in gce.YIELD_SETS:
        track = gce.evolve(gce.Model(yields=name), elements="all")
        assert track.elements == gce.Yields.published(name).makes
        assert np.abs(track.abundances[-1]).max() < 1.5
        held = track.gas_mass + track.stellar_mass + track.remnant_mass + track.expelled_mass
        np.testing.assert_allclose(held, 2e10 + track.accreted_mass, rtol=1e-12)


@pytest.mark.parametrize(
    ("yields", "element", "cure"),
    [("andrews17", "Y", "nomoto13"), ("limongi18-v150", "Mn", "andrews17"), ("andrews17", "Li", "No named set")],
)
def test_an_element_that_a_set_cannot_make_is_refused_with_one_that_can(yields, element, cure):
    with pytest.raises(InputError, match=f"Cannot track {element} with the yields {yields}.*{cure}"):
        gce.evolve(gce.MW_FID, elements=["Fe", element], yields=yields)


def test_constant_yields_in_a_leaky_box_follow_the_simple_model():
    """So briefly that no star has died, gas of which a share is left has Z = y / (1 + eta) ln(1 / share)."""
    model = gce.Model(inflow=0, eta=3, nu=1e-7, yields=gce.ConstantYields({"O": 0.015}))
    track = gce.evolve(model, dt=1e-4, end_time=4e-3)
    np.testing.assert_allclose(track.gas_mass, 2e10 * np.exp(-400 * track.time), rtol=1e-12)
    expected = 0.015 / 4 * 400 * track.time / gce.ConstantYields.SOLAR["O"]
    np.testing.assert_allclose(10 ** track.ratio("O"), expected, rtol=1e-3)
