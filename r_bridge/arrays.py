"""numpy's arrays as R's vectors, and back."""

from typing import Any

import numpy as np


def to_r(r: Any, value: Any) -> Any:
    array = np.asarray(value)
    if array.dtype.kind not in "biuf" or np.ma.is_masked(value):
        raise TypeError(f"R takes only numbers, none of them masked; got {array.dtype}.")
    if array.dtype.kind == "f":
        vector = r.FloatSexpVector.from_memoryview(memoryview(array.ravel("F").astype(float, copy=False)))
    elif array.size and max(int(array.max()), -int(array.min())) >= 2**31:
        raise OverflowError("R's integers have 32 bits.")
    else:
        vector = r.IntSexpVector.from_memoryview(memoryview(array.ravel("F").astype(np.intc)))
    if array.ndim > 1:
        vector.do_slot_assign("dim", r.IntSexpVector(array.shape))
    return vector


def from_r(vector: Any) -> np.ndarray:
    array = np.array(vector.memoryview(), order="C")
    return array.astype(np.int64) if array.dtype.kind == "i" else array
