"""Users' TOML files. A key that is not understood is refused, never ignored."""

import dataclasses
import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pychem.core.errors import InputError

MOST_BYTES, MOST_LEVELS = 10_000_000, 16
_TOO_DEEP = f"tables or lists are nested more than {MOST_LEVELS} deep."
# The parser's time and memory grow as the square of a dotted key's length.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){64}""")


@contextmanager
def read_toml(path: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """The file's tables. What goes wrong in making sense of them is reported with the file's name."""
    try:
        yield _parse(Path(path))
    except (ValueError, OverflowError) as error:
        raise InputError(f"In {path}: {error}") from None
    except (TypeError, AttributeError) as error:
        raise InputError(f"In {path}: a value is of the wrong kind ({error}).") from None


def _parse(path: Path) -> dict[str, Any]:
    with path.open(encoding="utf-8-sig") as file:
        text = file.read(MOST_BYTES + 1)
    if len(text) > MOST_BYTES:
        raise InputError(f"a settings file may hold at most {MOST_BYTES // 10**6} MB.")
    if _ENDLESS_KEY.search(text):
        raise InputError(_TOO_DEEP)
    try:
        tables = tomllib.loads(text)
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except tomllib.TOMLDecodeError:
        raise
    except ValueError:
        raise InputError("an integer has thousands of digits.") from None
    _check_values("the file", tables, MOST_LEVELS)
    return tables


def _check_values(key: str, value: object, levels: int) -> None:
    if levels < 0:
        raise InputError(_TOO_DEEP)
    if isinstance(value, int) and abs(value) >= 2**63:
        raise InputError(f"{key} is too large for an integer, which in TOML has 64 bits.")
    if isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else ((key, item) for item in value):
            _check_values(name, item, levels - 1)


def known_keys(table: Any, where: str, *keys: str, required: Iterable[str] = ()) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError(f"{where} must be a table, not {table!r}.")
    if unknown := [key for key in table if key not in keys]:
        raise InputError(f"{where} has no key {unknown[0]!r}. Its keys are: {', '.join(keys)}.")
    if missing := [key for key in required if key not in table]:
        raise InputError(f"{where} needs {' and '.join(missing)}.")
    return table


def built(kind: Any, table: Any, where: str) -> Any:
    """The dataclass ``kind``, from a table of its fields."""
    fields = dataclasses.fields(kind)
    required = [field.name for field in fields if field.default is dataclasses.MISSING]
    return kind(**known_keys(table, where, *(field.name for field in fields), required=required))
