"""The models of "Disentangling chemical evolution histories with phylogenetic trees", Table 1."""

from types import MappingProxyType

from pychem.core.errors import InputError
from pychem.gce.grid import Grid
from pychem.gce.model import Model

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

#: Every model that a TOML file or a command can name, beside those of the paper's grid.
MODELS = MappingProxyType({**FIDUCIALS, "dwarf-as-printed": DWARF_AS_PRINTED})


def named_model(name: str) -> Model:
    if model := MODELS.get(str(name).lower()) or PAPER_GRID.get(str(name)):
        return model
    raise InputError(
        f"No model is named {name!r}. There are {', '.join(MODELS)}, and the paper's grid (ABACA and so on)."
    )
