"""Every public name is documented in numpydoc's form, with an example that runs, and has real types."""

import doctest
import importlib
import inspect
import pkgutil
import re

import pytest
from numpydoc.docscrape import NumpyDocString

import pychem

INNER = {"__main__", "cli", "core", "studies"}
PACKAGES = [module.name for module in pkgutil.iter_modules(pychem.__path__) if module.name not in INNER]


def is_ours(item):
    return getattr(item, "__module__", "").startswith("pychem")


def public_names():
    for package in PACKAGES:
        module = importlib.import_module(f"pychem.{package}")
        for name in module.__all__:
            item = getattr(module, name)
            if (inspect.isfunction(item) or inspect.isclass(item)) and is_ours(item):
                yield f"{package}.{name}", item
    for module in pkgutil.iter_modules(importlib.import_module("pychem.studies").__path__):
        if run := getattr(importlib.import_module(f"pychem.studies.{module.name}"), "run", None):
            yield f"studies.{module.name}.run", run


def public_members():
    for owner, item in NAMES.items():
        for base in filter(is_ours, getattr(item, "__mro__", ())):
            for name in vars(base):
                member = inspect.getattr_static(item, name)
                member = getattr(member, "fget", None) or getattr(member, "func", None) or member
                member = getattr(member, "__func__", member)
                if not name.startswith("_") and inspect.isfunction(member) and is_ours(member):
                    yield f"{owner}.{name}", member


NAMES = dict(public_names())
MEMBERS = dict(public_members())


def parameters(item):
    return [name for name in inspect.signature(item).parameters if name not in ("self", "cls") and name[0] != "_"]


def described(item, *sections):
    parsed = NumpyDocString(inspect.getdoc(item) or "")
    entries = [entry for section in sections for entry in parsed[section] if entry.desc]
    return {name.strip(" *\\") for entry in entries for name in (entry.name or entry.type).split(",")}


@pytest.mark.parametrize("name", NAMES | MEMBERS)
def test_every_parameter_is_described(name):
    item = (NAMES | MEMBERS)[name]
    text = inspect.getdoc(item) if inspect.isfunction(item) else item.__doc__  # A method may inherit its docstring.
    assert text and not text.startswith(f"{item.__name__}("), "It has no docstring."
    assert not set(parameters(item)) - described(item, "Parameters", "Other Parameters", "Attributes")
    if inspect.isfunction(item):
        assert described(item, "Parameters", "Other Parameters") <= set(parameters(item))
        if parameters(item) and inspect.signature(item).return_annotation not in (None, "None"):
            parsed = NumpyDocString(inspect.getdoc(item))
            assert parsed["Returns"] or parsed["Yields"], "It does not say what it returns."


@pytest.mark.parametrize("name", NAMES)
def test_there_is_an_example(name):
    """pytest runs each as a doctest."""
    examples = "\n".join(NumpyDocString(inspect.getdoc(NAMES[name]) or "")["Examples"])
    runnable = [each for each in doctest.DocTestParser().get_examples(examples) if doctest.SKIP not in each.options]
    assert runnable


@pytest.mark.parametrize("name", NAMES | MEMBERS)
def test_types_are_real(name):
    signature = inspect.signature((NAMES | MEMBERS)[name])
    annotations = [*(each.annotation for each in signature.parameters.values()), signature.return_annotation]
    vague = re.compile(r"(typing\.)?Any\b").match
    assert not [each for each in annotations if vague(inspect.formatannotation(each).strip("'"))]
