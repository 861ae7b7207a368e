import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pychem import InputError, gce

DWARF = gce.DWARF_FID.replace(end_time=6, start_age=13)
CONSTANT = DWARF.replace(yields=gce.ConstantYields({"O": 0.01, "Fe": 8e-4}, {"Fe": 1e-3}), delays="power_law")


@pytest.mark.parametrize(
    ("model", "values"),
    [
        (DWARF, {"nu": [1e-10, 1e-9], "eta": [20, 0], "inflow_time": [0.8, 9], "end_time": [3.3, 12.9]}),
        (DWARF, {"scale_O": [0.5, 2], "scale_Fe_ia": [0, 3], "scale_agb": [2, 1], "delays_minimum": [0.04, 0.4]}),
        (DWARF, {"gas_mass": [0, 1e10], "warm_share": [0, 0.5], "schmidt_index": [1, 1.3], "start_age": [7, 12]}),
        (DWARF.replace(inflow_pattern="scaled_solar"), {"inflow_metallicity": [0.01, 0.3], "imf_heaviest": [40, 100]}),
        (DWARF.replace(delays="single_degenerate"), {"delays_gamma": [1, 3], "delays_within": [5, 12]}),
        (CONSTANT, {"Fe_cc": [1e-4, 1e-3], "Fe_ia": [2e-3, 0], "delays_slope": [-1, -1.4], "scale_Fe": [1, 2]}),
    ],
    ids=lambda each: ",".join(each) if isinstance(each, dict) else "",
)
def test_each_row_is_the_model_with_those_values(model, values):
    table = np.transpose(list(values.values()))
    births = gce.Batch(model, values, "O Fe")(table)
    assert not births.status.any()
    for row, each in enumerate(table):
        track = gce.evolve(model.replace(**dict(zip(values, each, strict=True))), elements="O Fe", dt=0.01)
        late = births.time[row] > 0.3
        expected = np.transpose([np.interp(births.time[row], track.time, column) for column in track.abundances.T])
        np.testing.assert_allclose(births.abundances[row, late], expected[late], atol=0.005)
        so_far = np.interp(births.edges[row, 1:], np.append(0, track.time), np.append(0, track.survivors.cumsum()))
        np.testing.assert_allclose(births.weights[row].cumsum(), so_far / so_far[-1], atol=0.003)
        np.testing.assert_allclose(births.age[row] + births.time[row], track.start_age)


def test_bad_rows_get_a_status_and_spoil_no_others():
    batch = gce.Batch(DWARF.replace(sfh=0.1), ["sfh", "eta", "end_time", "ejecta_loss"], "Fe")
    good = [0.1, 5, 6, 0]
    rows = [[0.1, -1, 6, 0], [np.nan, 5, 6, 0], good, [0.1, 5, 14, 0], [0.1, 5, 99, 0], [0.1, 5, 6, 2], [1e3, 5, 6, 0]]
    births = batch(rows)
    assert births.status.tolist() == [1, 1, 0, 1, 1, 1, 2]
    np.testing.assert_allclose(births.weights.sum(axis=1), births.status == 0)
    np.testing.assert_array_equal(births.abundances[2], batch(good).abundances[0])
    assert np.isfinite(births.abundances).all()


def test_neither_threads_nor_pickling_nor_company_changes_a_row():
    batch = gce.Batch(DWARF, ["eta", "scale_Fe_ia", "end_time"], "O Fe")
    values = np.random.default_rng(0).uniform(1, 9, (300, 3))
    whole = batch(values).abundances
    with ThreadPoolExecutor(4) as pool:
        parts = pool.map(pickle.loads(pickle.dumps(batch)), np.array_split(values, 200))
    np.testing.assert_array_equal(np.concatenate([part.abundances for part in parts]), whole)


def test_tracks_change_smoothly_with_the_end_time():
    births = gce.Batch(DWARF, ["end_time"], "O Fe", weights="sfr")(np.linspace(3.5, 4.6, 500)[:, np.newaxis])
    assert np.abs(np.diff(births.abundances, 2, axis=0)).max() < 1e-4
    assert np.abs(np.diff(births.weights, 2, axis=0)).max() < 1e-5


@pytest.mark.parametrize(
    ("names", "cause"), [(["tau"], "no parameter"), (["Fe_cc"], "scale_Fe_cc"), (["imf"], "not one number")]
)
def test_what_cannot_vary_is_refused(names, cause):
    with pytest.raises(InputError, match=cause):
        gce.Batch(DWARF, names)
