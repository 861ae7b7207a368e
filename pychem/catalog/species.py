"""The names of elements, ions and molecules, however they are typed."""

import re

from pychem.catalog.solar import solar_scale

# Iodine's symbol would be taken for an ionisation stage.
_SYMBOL = {symbol.lower(): symbol for symbol in (*solar_scale(), "Tc") if symbol not in ("H", "He", "I")}
_STAGES = {"i": "I", "1": "I", "ii": "II", "2": "II", "+": "II"}
_OTHERS = {
    spelling: species
    for species, spellings in {
        "C+N": "cn c+n (c+n)",
        "C (CH)": "ch c-h 106",
        "N (NH)": "nh n-h 107",
        "O (OH)": "oh o-h 108",
        "C (C2)": "c-c 606",
        "N (CN)": "c-n 607",
        "alpha": "alpha α alfa",
    }.items()
    for spelling in spellings.split()
}
#: The elements that stellar spectra mostly show as ions.
_IONISED = frozenset("Be Sc Sr Y Zr Nb Ba La Ce Pr Nd Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Th U".split())  # noqa: SIM905
_BY_NUMBER = [*solar_scale()]
_BY_NUMBER[42:42] = ["Tc"]
_BY_NUMBER[60:60] = ["Pm"]
_BY_NUMBER[83:] = [*[""] * 6, "Th", "", "U"]


def species_of(token: str) -> str | None:
    """The standard name of a species, in any letter case.

    >>> [species_of(token) for token in ("MG", "CI", "TIII", "Ti2", "CN", "C (CH)", "C-H", "Q")]
    ['Mg', 'C I', 'Ti II', 'Ti II', 'C+N', 'C (CH)', 'C (CH)', None]
    """
    text = token.strip().lower()
    if text in _OTHERS and not text.isdigit():
        return _OTHERS[text]
    for size in (2, 1):
        symbol, rest = _SYMBOL.get(text[:size]), text[size:].strip("_ ")
        if symbol and not rest:
            return symbol
        if symbol and rest in _STAGES:
            return f"{symbol} {_STAGES[rest]}"
        if symbol and re.fullmatch(r"\((ch|cn|nh|oh|co|c2)\)", rest):
            return f"{symbol} {rest.upper()}"
    return None


def species_of_code(code: str) -> str | None:
    """The species that MOOG means by a number.

    >>> [species_of_code(code) for code in ("26.0", "63.1", "90.1", "106.0")]
    ['Fe I', 'Eu II', 'Th II', 'C (CH)']
    """
    if not (match := re.fullmatch(r"(\d{1,3})(?:[.,]([01])\d*)?", code)):
        return None
    if 2 < int(match[1]) <= len(_BY_NUMBER):
        return species_of(_BY_NUMBER[int(match[1]) - 1] + (" II" if match[2] == "1" else " I"))
    return _OTHERS.get(match[1])


def element_of(species: str) -> str:
    return species.split()[0]


def forms_of(element: str) -> list[str]:
    """What the plain symbol may stand for, the likeliest first."""
    stages = ("II", "I") if element in _IONISED else ("I", "II")
    return [element, *(f"{element} {form}" for form in (*stages, "(CH)", "(NH)", "(CN)", "(OH)", "(C2)", "(CO)"))]
