"""Results as R's own objects, in files for ``readRDS``. Writing one needs R."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

import r_bridge
from pychem.core.errors import InputError


def write_rds(path: str | os.PathLike[str], function: str, *arguments: Any) -> None:
    Path(path).write_bytes(r_bridge.call(function, *arguments)["bytes"].astype(np.uint8).tobytes())


def as_bytes(labels: Iterable[object] | None, count: int) -> np.ndarray:
    """Text crosses to R as numbers, so that it can only ever be text there."""
    texts = [] if labels is None else [str(label) for label in labels]
    if (labels is not None and len(texts) != count) or any("\0" in text for text in texts):
        raise InputError(f"There must be {count:,} labels, none with a null character.")
    return np.frombuffer("".join(text + "\0" for text in texts).encode(), np.uint8)
