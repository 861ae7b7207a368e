"""Turns of phrase that the reports share."""

from collections.abc import Iterable


def listed(items: Iterable[object], form: str = "", *, joint: str = "and") -> str:
    *first, last = (format(item, form) for item in items)
    return f"{', '.join(first)} {joint} {last}" if first else last


def made_with(seed: int | None, engine: object) -> str:
    return f"Seed: {'not recorded' if seed is None else seed}. Engine: {engine}."
