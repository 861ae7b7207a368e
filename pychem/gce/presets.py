"""Named models: Table 1 of "Disentangling chemical evolution histories with phylogenetic trees", and fitted ones."""

from types import MappingProxyType

from pychem.core.errors import InputError
from pychem.gce.grid import Grid
from pychem.gce.inflow import ExponentialInflow
from pychem.gce.model import Model
from pychem.gce.type_ia import PowerLawDelays

MW_FID = Model()
DWARF_AS_PRINTED = MW_FID.replace(gas_mass=3e9, inflow_mass=6e10, inflow_time=2.5, eta=6, nu=1e-9)
#: The paper prints nu = 1e-9, but only 1e-10 gives the dwarf that it describes (docs/histories.md).
DWARF_FID = DWARF_AS_PRINTED.replace(nu=1e-10)

FIDUCIALS = MappingProxyType({"mw-fid": MW_FID, "dwarf-fid": DWARF_FID})

PAPER_GRID = Grid(
    {
        "gas_mass": (0.5e10, 2e10, 3.5e10, 5e10),
        "inflow_mass": (0.9e11, 3e11, 6e11, 9e11),
        "inflow_time": (1.0, 4.0, 7.0, 10.0),
        "eta": (0.5, 2.0, 3.5, 5.0),
        "nu": (0.6e-9, 1.2e-9, 1.8e-9, 2.4e-9),
    }
)

#: What the fits hold fixed. Abundances do not depend on the inflow's mass, which is arbitrary.
_FITTED = Model(gas_mass=0, inflow=ExponentialInflow(1e10, 1), delays=PowerLawDelays(slope=-1.1))
#: The best models of `pychem fit` for real stars; docs/fitting.md gives the samples and the errors.
FITTED = MappingProxyType(
    {
        "sculptor": _FITTED.replace(
            inflow_time=0.7649,
            eta=112.3,
            nu=6.414e-11,
            end_time=2.033,
            start_age=13.5,
            scales={
                "ia": 3.32,
                "Mg": 2.43,
                "Si": 2.22,
                "Ca": 1.66,
                "Ti": 3.16,
                "Si_ia": 0.158,
                "Ca_ia": 0.818,
                "Ti_ia": 0.32,
            },
        ),
        "fornax": _FITTED.replace(
            inflow_time=3.526,
            eta=30.69,
            nu=7.049e-10,
            end_time=10.42,
            start_age=13.5,
            scales={
                "ia": 1.87,
                "Mg": 2.36,
                "Si": 2.3,
                "Ca": 2.26,
                "Ti": 2.7,
                "Si_ia": 0.0753,
                "Ca_ia": 0.0856,
                "Ti_ia": 0.106,
            },
        ),
        "gse": _FITTED.replace(
            inflow_time=1.13,
            eta=13.79,
            nu=5.753e-11,
            end_time=4.015,
            start_age=12.61,
            scales={"ia": 1.03, "Mg": 1.5},
        ),
        "high-alpha-disc": _FITTED.replace(
            inflow_time=0.9405,
            eta=1.891,
            nu=1.617e-9,
            end_time=2.894,
            start_age=10.43,
            scales={"ia": 0.186, "Mg": 1.15},
        ),
    }
)

#: Every model that a TOML file or a command can name, beside those of the paper's grid.
MODELS = MappingProxyType({**FIDUCIALS, "dwarf-as-printed": DWARF_AS_PRINTED, **FITTED})


def named_model(name: str) -> Model:
    if model := MODELS.get(str(name).lower()) or PAPER_GRID.get(str(name)):
        return model
    raise InputError(
        f"No model is named {name!r}. There are {', '.join(MODELS)}, and the paper's grid (ABACA and so on)."
    )
