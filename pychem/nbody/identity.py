"""What tells one stored run from another. Its file is named by a digest of this."""

import dataclasses
import hashlib
import json
import re
from typing import Any

import numpy as np

from pychem.nbody import leapfrog
from pychem.nbody.builders import Cluster
from pychem.nbody.runs import Run

_RUN_IN_FORMAT_1 = "name clusters start interval n_snapshots dt softening separation impact replicas"
_CLUSTER_IN_FORMAT_1 = "w0 n_stars mass radius"


def settings(run: Run, seed: int, replica: int) -> str:
    """As JSON. Settings at their defaults are left out, so that a new option changes no run's name."""
    return json.dumps(_described(run) | {"seed": seed, "replica": replica, "physics": leapfrog.PHYSICS}, sort_keys=True)


def settings_in_format_1(run: Run, seed: int, replica: int) -> str | None:
    """What format 1 recorded of this run, or None if no run in that format can stand for it."""
    parts = [(run, _RUN_IN_FORMAT_1), *((each, _CLUSTER_IN_FORMAT_1) for each in run.clusters)]
    if leapfrog.PHYSICS != 1 or not all(type(each) is Cluster for each in run.clusters):
        return None
    if any(set(_described(part)) - {"type", *names.split()} for part, names in parts):
        return None
    whole, *clusters = ({name: getattr(part, name) for name in names.split()} for part, names in parts)
    return json.dumps(whole | {"clusters": clusters, "seed": seed, "replica": replica}, sort_keys=True)


def file_name(run: Run, text: str) -> str:
    return re.sub(r"[^\w+.-]", "_", run.name)[:60] + f"-{hashlib.sha256(text.encode()).hexdigest()[:12]}.h5"


def _described(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return hashlib.sha256(np.ascontiguousarray(value, "<f8").tobytes()).hexdigest()
    if isinstance(value, tuple | list):
        return [_described(each) for each in value]
    if not dataclasses.is_dataclass(value):
        return value.item() if isinstance(value, np.generic) else value
    found = ((field, getattr(value, field.name)) for field in dataclasses.fields(value))
    changed = {field.name: each for field, each in found if isinstance(each, np.ndarray) or each != field.default}
    return {"type": type(value).__name__} | {name: _described(each) for name, each in changed.items()}
