"""flexCE's configuration files and its table of abundances. Its times are in Myr."""

import math
import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from pychem.core.errors import InputError
from pychem.gce import inflow, type_ia
from pychem.gce.elements import PAPER_ELEMENTS
from pychem.gce.imf import IMFS, PowerLawIMF
from pychem.gce.model import Model
from pychem.gce.track import Track

_FOLDERS = {
    "snii": "limongi06/iso_yields",
    "agb": "karakas10/iso_yields",
    "snia": "iwamoto99",
    "rprocess": "cescutti06",
    "sprocess": "busso01",
}


class _Keys:
    """Hands out the file's values, and remembers which were asked for."""

    def __init__(self, text: str) -> None:
        self.values: dict[str, tuple[str, str]] = {}
        self.asked: set[str] = set()
        for number, line in enumerate(text.splitlines(), 1):
            key, equals, value = (part.strip() for part in line.partition("#")[0].partition("="))
            if (key or equals) and not (key and value):
                raise InputError(f"line {number} is not of the form key = value.")
            if key.lower() in self.values and self.values[key.lower()][1] != value:
                raise InputError(f"line {number} gives {key} a second value.")
            if key:
                self.values[key.lower()] = key, value
        if not self.values:
            raise InputError("there are no settings.")

    def words(self, key: str, default: Any = ()) -> list[str]:
        self.asked.add(key.lower())
        text = self.values.get(key.lower(), ("", "None"))[1]
        return list(default) if text == "None" else re.findall(r"[^\s,\[\]()'\"]+", text)

    def numbers(self, key: str) -> list[float]:
        try:
            values = [float(word) for word in self.words(key)]
        except ValueError:
            values = [math.nan]
        if not all(map(math.isfinite, values)):
            raise self.refusal(key, "it must hold numbers")
        return values

    def number(self, key: str, default: float | None = None) -> float:
        values = self.numbers(key) or ([] if default is None else [default])
        if len(values) != 1:
            raise self.refusal(key, "it must be one number") if values else InputError(f"{key} is needed.")
        return values[0]

    def gyr(self, key: str, default: float | None = None) -> float:
        return self.number(key, default) / 1000

    def choice(self, key: str, *choices: str) -> str:
        """The first is the default."""
        word = " ".join(self.words(key, choices[:1])).lower().rstrip("/")
        if word not in choices:
            raise self.refusal(key, f"pychem supports {', '.join(choices)}")
        return word

    def refusal(self, key: str, why: str) -> InputError:
        return InputError("{} = {} is not supported: {}.".format(*self.values[key.lower()], why))


def read_flexce(path: str | os.PathLike[str]) -> tuple[Model, dict[str, Any]]:
    """The model of a configuration file, and the options for ``evolve``. Keys left out take flexCE's defaults."""
    try:
        keys = _Keys(Path(path).read_text(encoding="utf-8-sig"))
        options = {"end_time": keys.gyr("initialize_time_tot", 12_000), "dt": keys.gyr("initialize_dt", 30)}
        imf = _imf(keys)
        ia_model = keys.choice("yields_snia_model", "w70", "w7", "wdd1", "wdd2", "wdd3", "cdd1", "cdd2").upper()
        model = Model(
            gas_mass=keys.number("inflows_mgas_init", 0),
            inflow=_inflow(keys),
            nu=keys.number("sf_nu_kslaw", 2.5e-10),
            schmidt_index=keys.number("sf_N_kslaw", 1.4),
            radius=keys.number("initialize_radius", 10),
            imf=imf,
            delays=_delays(keys, imf, options["end_time"]),
            ia_model=None if ia_model == "W70" else ia_model,
            **_inflow_composition(keys),
            **_fate_of_ejecta(keys),
        )
        elements = _elements(keys)
        if unknown := [keys.values[key][0] for key in keys.values if key not in keys.asked]:
            raise InputError(f"pychem does not support {', '.join(unknown)}, or not with these other settings.")
    except ValueError as error:
        raise InputError(f"In {path}: {error}") from None
    return model, options | {"elements": elements, "scheme": "flexce"}


def _imf(keys: _Keys) -> PowerLawIMF:
    name = keys.choice("initialize_imf", *IMFS, "power_law")
    slopes, breaks = keys.numbers("initialize_imf_alpha"), keys.numbers("initialize_imf_mass_breaks")
    if name != "power_law":
        if (slopes or breaks) and (tuple(slopes), tuple(breaks)) != (IMFS[name].slopes, IMFS[name].breaks):
            raise InputError("initialize_imf_alpha and initialize_imf_mass_breaks need initialize_imf = power_law.")
        slopes, breaks = list(IMFS[name].slopes), list(IMFS[name].breaks)
    bins = (
        keys.number(f"mass_bins_{key}", value)
        for key, value in {"low": 0.1, "high": 100, "dm_low": 0.1, "dm_high": 1}.items()
    )
    return PowerLawIMF(tuple(slopes), tuple(breaks), *bins)


def _inflow(keys: _Keys) -> Any:
    law = keys.choice("inflows_func", "double_exp", "exp", "te-t", "constant_mgas", "custom")
    for key in ("M1", "b1", "M2", "b2"):  # flexCE accepts these with any law, and uses those that it needs.
        keys.numbers(f"inflows_{key}")
    if law == "constant_mgas":
        return inflow.ConstantGas()
    if law == "custom":
        if not (per_myr := keys.numbers("inflows_inflow_rate")):
            raise InputError("inflows_inflow_rate is needed.")
        return 1000 * np.array(per_myr)
    first = keys.number("inflows_M1"), keys.gyr("inflows_b1")
    if law == "double_exp":
        return inflow.DoubleInflow(*first, keys.number("inflows_M2"), keys.gyr("inflows_b2"))
    return inflow.INFLOWS["exponential" if law == "exp" else "delayed"](*first)


def _inflow_composition(keys: _Keys) -> dict[str, Any]:
    pattern = keys.choice("inflows_inflow_ab_pattern", "bbns", "scaled_solar", "alpha_enhanced", "recycled")
    return {
        "inflow_pattern": pattern.replace("bbns", "primordial"),
        "inflow_metallicity": keys.number("inflows_inflow_metallicity", 1),
    }


def _delays(keys: _Keys, imf: PowerLawIMF, end_time: float) -> type_ia.Delays:
    def number(key: str, default: float) -> float:
        return keys.number(f"snia_dtd_{key}", default)

    law = keys.choice("snia_dtd_func", *type_ia.DELAYS)
    within = min(10, end_time)  # flexCE normalises over the steps that it runs.
    if law == "exponential":
        return type_ia.ExponentialDelays(
            number("timescale", 1500) / 1000, number("min_snia_time", 150) / 1000, number("snia_fraction", 0.078)
        )
    if law == "power_law":
        return type_ia.PowerLawDelays(
            number("min_snia_time", 40) / 1000, number("slope", -1), number("nia_per_mstar", 2.2e-3), within
        )
    if law == "prompt_delayed":
        return type_ia.PromptDelays(number("A", 4.4e-8), number("B", 2.6e3), number("min_snia_time", 40) / 1000)
    per_star, per_mass = number("A", 5e-4), number("nia_per_mstar", 1.54e-3)
    if keys.choice("snia_dtd_normalize", "false", "true") == "false":
        per_mass, within = per_star * float(imf.number_below(np.array(imf.heaviest))), end_time
    return type_ia.SingleDegenerateDelays(number("gam", 2), number("eps", 1), per_mass, within)


def _fate_of_ejecta(keys: _Keys) -> dict[str, Any]:
    from_gas = keys.choice("outflows_outflow_source", "ism", "stellar_ejecta") == "ism"
    eta, varying = keys.number("outflows_eta_outflow", 1), keys.numbers("outflows_variable_eta")
    lost = keys.number("outflows_feject", 0.15) * (not from_gas)
    settings = {"eta": (varying or eta) if from_gas else 0, "ejecta_loss": lost}
    initial, direct = keys.number("warmgasres_mwarmgas_init", 0), keys.number("warmgasres_fdirect", 0.01)
    cooling_time = keys.gyr("warmgasres_tcool", 1200)
    if keys.choice("warmgasres_warmgas", "true", "false") == "false":
        return settings
    if initial:
        raise keys.refusal(
            "warmgasres_mwarmgas_init", "flexCE fills the reservoir from a table that pychem does not have"
        )
    return settings | {"warm_share": 1 - direct - lost, "cooling_time": cooling_time}


def _elements(keys: _Keys) -> tuple[str, ...]:
    for name, folder in _FOLDERS.items():
        keys.choice(f"yields_{name}_dir", folder)
    for key, usual in {"yields_r_elements": {"ba", "eu"}, "yields_s_elements": {"ba"}}.items():
        if {word.lower() for word in keys.words(key, usual)} != usual:
            raise keys.refusal(key, "the tables make Ba and Eu by the r-process, and Ba by the s-process")
    return (*PAPER_ELEMENTS, "Ba", "Eu")


def ab0_table(track: Track) -> str:
    """A track as flexCE writes it in ``ab0.txt``.

    Parameters
    ----------
    track : Track
        One model's history, with iron among its elements.

    Returns
    -------
    str
        A table of Time in Myr, Survivors, [Fe/H], and [C/Fe] to [Ni/Fe].

    Examples
    --------
    >>> from pychem import gce
    >>> gce.ab0_table(gce.evolve(gce.MW_FID, elements=["O", "Fe"])).split()[:5]
    ['Time', 'Survivors', '[Fe/H]', '[O/Fe]', '30.00000']
    """
    import pandas as pd

    if "Fe" not in track.elements:
        raise InputError("flexCE's table is over iron, so Fe must be tracked.")
    others = [element for element in PAPER_ELEMENTS if element in track.elements and element != "Fe"]
    ratios = {"[Fe/H]": track.ratio("Fe")} | {f"[{element}/Fe]": track.ratio(element, "Fe") for element in others}
    table = pd.DataFrame({"Time": 1000 * track.time, "Survivors": track.survivors.round().astype(np.int64)} | ratios)
    return table.to_string(index=False, float_format="{:.5f}".format) + "\n"
