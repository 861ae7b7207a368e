"""Keeping the libraries' own threads out of the way of ours."""

import functools
from contextlib import AbstractContextManager
from typing import Literal

from threadpoolctl import ThreadpoolController


def one_thread(kind: Literal["blas", "openmp"]) -> AbstractContextManager[object]:
    return _loaded(kind).limit(limits=1)


@functools.cache
def _loaded(kind: str) -> ThreadpoolController:
    """Looking for the libraries takes longer than a small job does."""
    return ThreadpoolController().select(user_api=kind)
