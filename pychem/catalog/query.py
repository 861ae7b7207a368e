"""Conditions such as "SNR > 100 and [Fe/H] < -1". Python's parser reads them, and nothing in them is ever run."""

import ast
import operator
import re
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from pychem.core.errors import InputError

LONGEST = 10_000
_QUOTED_OR_NAME = re.compile(
    r"""(?P<text>"[^"]*"|'[^']*')|`(?P<name>[^`]+)`|(?P<ratio>(?:\b[A-Za-z]\w*_)?\[[^\W\d][^\[\]/,'"]*/[^\[\],]+\]\w*)"""
)
_AS_PYTHON = (
    (r"&&|\bAND\b", " and "),
    (r"\|\||\bOR\b", " or "),
    (r"\bNOT\b|!(?!=)", " not "),
    (r"(?<![<>=!])=(?!=)", "=="),
    ("−", "-"),
    ("≤", "<="),
    ("≥", ">="),
)
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.Pow: lambda base, power: (base * 1.0) ** (power * 1.0),
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.And: operator.and_,
    ast.Or: operator.or_,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: operator.invert,
    ast.Invert: operator.invert,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"abs": abs, "sqrt": np.sqrt, "log10": np.log10, "missing": pd.isna}


def evaluate(condition: str, column: Callable[[str], np.ndarray | pd.Series]) -> np.ndarray:
    """Which stars meet the condition. One for which it cannot be decided, since a value is missing, does not."""
    if len(condition) > LONGEST:
        raise InputError(f"A condition may have at most {LONGEST:,} characters.")
    terms: dict[str, re.Match[str]] = {}

    def set_aside(match: re.Match[str]) -> str:
        terms[key := f"_term_{len(terms)}_"] = match
        return f" {key} "

    def named(name: str) -> Any:
        if (term := terms.get(name)) and term["text"]:
            return term["text"][1:-1]
        values = column(term["name"] or term["ratio"] if term else name)
        # pandas' nullable arrays carry "unknown" through comparisons, and through and, or and not.
        return pd.array(values, "string" if values.dtype == object else None)

    text = _QUOTED_OR_NAME.sub(set_aside, condition)
    for written, python in _AS_PYTHON:
        text = re.sub(written, python, text)
    try:
        with np.errstate(all="ignore"):
            return _truth(_value(_parse(text), named)).to_numpy(bool, na_value=False)
    except InputError:
        raise
    except (TypeError, NotImplementedError, pd.errors.InvalidComparison):
        cause = "each part must compare a column with a number, or a column of text with text in quotes"
    except (SyntaxError, ValueError, RecursionError, MemoryError, ArithmeticError):
        cause = "write comparisons joined by and, or and not, with odd column names in `backticks`"
    raise InputError(f'The condition "{condition}" cannot be used: {cause}, as in "SNR > 100 and [Fe/H] < -1".')


def _parse(text: str) -> ast.expr:
    tree = ast.parse(" ".join(text.split()), mode="eval").body
    inner = (each for node in ast.walk(tree) if isinstance(node, ast.Compare) for each in node.comparators[:-1])
    # In "a > 1 & b < 2", pandas' users mean "and", where Python would take the bits of 1 & b first.
    if any(isinstance(each, ast.BinOp) and isinstance(each.op, ast.BitAnd | ast.BitOr) for each in inner):
        return _parse(text.replace("&", " and ").replace("|", " or "))
    return tree


def _value(node: ast.expr, named: Callable[[str], Any]) -> Any:
    match node:
        case ast.Constant(value=int() | float() as number):
            return number
        case ast.Name(id=name):
            return named(name)
        case ast.BoolOp(op=op, values=parts):
            return reduce(_OPERATORS[type(op)], (_truth(_value(part, named)) for part in parts))
        case ast.UnaryOp(op=ast.Not() | ast.Invert(), operand=operand):
            return ~_truth(_value(operand, named))
        case ast.UnaryOp(op=op, operand=operand):
            return _OPERATORS[type(op)](_numeric(_value(operand, named)))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_numeric(_value(left, named)), _numeric(_value(right, named)))
        case ast.Compare(left=left, ops=[ast.In() | ast.NotIn() as op], comparators=[ast.Tuple() | ast.List() as few]):
            subject = _value(left, named)
            among = reduce(operator.or_, (_compare(ast.Eq(), subject, _value(each, named)) for each in few.elts))
            return among if isinstance(op, ast.In) else ~_truth(among)
        case ast.Compare(left=left, ops=ops, comparators=others) if all(type(op) in _OPERATORS for op in ops):
            values = [_value(each, named) for each in (left, *others)]
            return reduce(operator.and_, map(_compare, ops, values, values[1:]))
        case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]) if name in _FUNCTIONS:
            return pd.array(_FUNCTIONS[name](_value(argument, named)))
    raise SyntaxError


def _compare(op: ast.cmpop, left: Any, right: Any) -> Any:
    if _is_text(left) != _is_text(right):
        if not isinstance(right, int):
            raise TypeError
        right = str(right)  # Identifiers are kept as text, even where they are numbers.
    return _OPERATORS[type(op)](left, right)


def _is_text(value: Any) -> bool:
    return isinstance(value, str) or isinstance(getattr(value, "dtype", None), pd.StringDtype)


def _numeric(value: Any) -> Any:
    if _is_text(value):
        raise TypeError
    return value


def _truth(value: Any) -> Any:
    if not hasattr(value, "dtype") or value.dtype.kind != "b":
        raise TypeError
    return pd.array(value, "boolean")
