"""Models and the options of a run, to and from TOML. docs/evolution.md describes the keys."""

import dataclasses
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pychem.core.errors import InputError
from pychem.core.settings import known_keys, read_toml
from pychem.gce.evolution import RunOptions
from pychem.gce.flexce import read_flexce
from pychem.gce.model import LAWS, Model
from pychem.gce.presets import named_model
from pychem.gce.yields.choice import YieldSet, yield_set
from pychem.gce.yields.constant import ConstantYields
from pychem.gce.yields.files import LAYOUTS
from pychem.gce.yields.sets import YIELD_SETS
from pychem.gce.yields.tables import OWN

RUN_KEYS = ("elements", "end_time", "dt", "yields", "scheme")
FilePath = str | os.PathLike[str]


def read_model(path: FilePath) -> tuple[Model, RunOptions]:
    """Read a model from a TOML file, or else from one of flexCE's configuration files.

    Parameters
    ----------
    path : str or path
        The file. It is taken for TOML if its name ends in ``.toml``.

    Returns
    -------
    model : Model
        The galaxy.
    options : dict
        The keywords for `evolve` that the file sets.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from pychem import gce
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "windy.toml").write_text("dt = 0.01\\n[model]\\neta = 8")
    ...     model, options = gce.read_model(f"{folder}/windy.toml")
    >>> model.eta, options
    (8.0, {'dt': 0.01})
    """
    if Path(path).suffix.lower() != ".toml":
        return read_flexce(path)  # type: ignore[return-value]
    with read_toml(path) as table:
        known_keys(table, "the file", "model", *RUN_KEYS)
        return model_from(table.get("model", {}), path), run_options(table, path)  # type: ignore[return-value]


def model_toml(model: Model, elements: Iterable[str] | None = None) -> str:
    """Write a model as TOML, which `read_model`, ``pychem evolve`` and ``pychem plan`` read.

    Parameters
    ----------
    model : Model
        The galaxy. Yield tables of your own are written out in full. Functions and laws of your own cannot be.
    elements : sequence of str, optional
        The elements to track.

    Returns
    -------
    str
        The text of the file.

    Examples
    --------
    >>> from pychem import gce
    >>> "end_time = 5.4" in gce.model_toml(gce.DWARF_FID.replace(end_time=5.4))
    True
    """
    import tomli_w

    table, names = {}, model.parameters()
    for name, value in vars(model).items():
        if name in LAWS and dataclasses.is_dataclass(value) and names[name] != "custom":
            value = names[name] if name == "imf" else {"law": names[name]} | vars(value)
        elif name == "imf":
            value = vars(value)
        elif name in ("yields", "scales"):
            value = dict(value) if name == "scales" else _yields_table(value)
        elif not isinstance(value, float | str | int | tuple | None):
            raise InputError(f"This model's {name} is a function or a law of your own, which TOML cannot hold.")
        if value is not None and value != {}:
            table[name] = value
    return tomli_w.dumps(({"elements": list(elements)} if elements else {}) | {"model": table})


def _yields_table(yields: YieldSet) -> str | dict[str, Any]:
    if isinstance(yields, ConstantYields):
        return {part: dict(values) for part in ("cc", "ia", "solar") if (values := getattr(yields, part))}
    if yields.name in YIELD_SETS:
        return yields.name
    tables = {channel: getattr(yields, channel) for channel in LAYOUTS}
    return {key: each.to_pandas().to_dict("list") if each.name == OWN else each.name for key, each in tables.items()}


def model_from(table: dict[str, Any], path: FilePath = "") -> Model:
    """Changes to the model that ``like`` names: by default mw-fid. It may be another TOML file, beside ``path``."""
    changes = dict(table.items())
    like = changes.pop("like", "mw-fid")
    if "yields" in changes:
        changes["yields"] = yields_from(changes["yields"], path)
    if not str(like).lower().endswith(".toml"):
        return named_model(like).replace(**changes)
    with read_toml(file := Path(path).parent / like) as other:
        inner = known_keys(other, "the file", "model", *RUN_KEYS).get("model", {})
        if str(inner.get("like")).lower().endswith(".toml"):
            raise InputError("a file that another names with `like` cannot name a file itself.")
        base = model_from(inner | {key: other[key] for key in ("yields", "end_time") if key in other}, file)
    return base.replace(**changes)


def run_options(table: dict[str, Any], path: FilePath) -> dict[str, Any]:
    options = {key: table[key] for key in RUN_KEYS if key in table}
    return options | ({"yields": yields_from(options["yields"], path)} if "yields" in options else {})


def yields_from(value: Any, path: FilePath = "") -> YieldSet:
    """A name is a folder of tables if there is one beside the file at ``path``, and otherwise a set's."""
    folder = yield_folder(value, path)
    return yield_set(folder or value)


def yield_folder(value: Any, path: FilePath = "") -> Path | None:
    if not isinstance(value, str) or not (folder := Path(path).parent / value).is_dir():
        return None
    return folder if value not in YIELD_SETS or any(file.stem.lower() in LAYOUTS for file in folder.iterdir()) else None


def inputs_of(path: FilePath | None) -> list[Path]:
    """A settings file, and the files and folders that it names, none of which a command may overwrite."""

    def named(table: dict[str, Any], file: Path, deeper: bool) -> Iterator[Path]:
        for key, value in table.items():
            if key == "yields":
                values = value if isinstance(value, list) else [value]
                yield from filter(None, (yield_folder(each, file) for each in values))
            elif isinstance(value, dict):
                yield from named(value, file, deeper)
            elif key == "like" and deeper and str(value).lower().endswith(".toml"):
                yield from within(file.parent / value, False)

    def within(file: Path, deeper: bool) -> Iterator[Path]:
        yield file
        if file.suffix.lower() == ".toml":
            with read_toml(file) as table:
                yield from list(named(table, file, deeper))

    return list(within(Path(path), True)) if path else []
