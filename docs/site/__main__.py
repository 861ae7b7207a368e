"""Build the manual as a site in build/site, from the Markdown pages, the docstrings and the vignettes."""

import importlib
import inspect
import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from sphinx.cmd.build import main as sphinx

import r_bridge
from docs.site import gallery

ROOT = Path(__file__).parents[2]
PAGES, SITE = ROOT / "build/manual", ROOT / "build/site"
PACKAGES = ("catalog", "gce", "inference", "populations", "phylo", "stats", "nbody", "mergers", "plot", "report")


def contents(entries: Iterable[str], caption: str = "") -> str:
    return "\n".join(["\n```{toctree}", ":hidden:", f":caption: {caption}" if caption else "", "", *entries, "```\n"])


def vignettes() -> list[Path]:
    """Those that can run here."""
    scripts = sorted(ROOT.glob("vignettes/*.py"))
    return [script for script in scripts if script.stem != "with_r" or r_bridge.available(*r_bridge.PACKAGES)]


def copy_pages() -> None:
    """They keep their places, so that their links work here as they do in the repository, or lead to the gallery."""
    patterns = ("CHANGELOG.md", "docs/*.md", "docs/**/*.png", "pychem/**/README.md", "vignettes/*.py")
    for file in (file for pattern in patterns for file in ROOT.glob(pattern)):
        (copy := PAGES / file.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
        content = b"---\norphan: true\n---\n" * (file.name == "README.md") + file.read_bytes()
        for name in (script.stem.encode() for script in vignettes()):
            content = content.replace(b"(../vignettes/%b.py)" % name, b"(../gallery/%b.md)" % name)
        copy.write_bytes(content)


def write_reference(package: str) -> str:
    module = importlib.import_module(f"pychem.{package}")
    lines = [f"pychem.{package}", "=" * 40, "", f".. automodule:: {module.__name__}", ""]
    for name in sorted(module.__all__, key=str.lower):
        if inspect.isfunction(item := getattr(module, name)):
            lines += [f".. autofunction:: {name}", ""]
        elif inspect.isclass(item):
            ours = (base for base in item.__mro__ if base.__module__.startswith("pychem"))
            members = {key: None for base in ours for key, each in vars(base).items() if _is_documented(key, each)}
            lines += [f".. autoclass:: {name}", f"   :members: {', '.join(members)}" if members else "", ""]
    (PAGES / "reference").mkdir(exist_ok=True)
    (PAGES / f"reference/{package}.rst").write_text("\n".join(lines))
    return f"reference/{package}"


def _is_documented(name: str, member: object) -> bool:
    function = getattr(member, "fget", None) or getattr(member, "func", None) or getattr(member, "__func__", member)
    return name[0] != "_" and inspect.isfunction(function) and function.__module__.startswith("pychem")


def write_gallery() -> str:
    folder, scripts = PAGES / "gallery", vignettes()
    parts = ["# Gallery", "Each example is a script in `vignettes/`, and was run to make its page."]
    for script in scripts:
        figure = gallery.write_page(script, folder, PAGES / "reports")
        parts.append(f"## [{re.findall(r'^# # (.*)', script.read_text(), re.MULTILINE)[0]}]({script.stem}.md)")
        if figure:
            parts.append(f"```{{image}} {figure.relative_to(folder)}\n:width: 24em\n:alt: Its first figure\n```")
    (folder / "index.md").write_text("\n\n".join([*parts, contents(script.stem for script in scripts)]))
    return "gallery/index"


def build() -> int:
    for folder in (PAGES, SITE):
        shutil.rmtree(folder, ignore_errors=True)
    copy_pages()
    readme = (ROOT / "README.md").read_text()
    # The README's table of pages gives their order. Sphinx warns of a page that it leaves out.
    listed = re.findall(r"^\| \[[^]]+\]\(([\w/]+)\.md\)", readme, re.MULTILINE)
    sidebar = contents([write_gallery(), *listed], "Manual") + contents(map(write_reference, PACKAGES), "Reference")
    (PAGES / "index.md").write_text(readme + sidebar)
    return sphinx(["--fail-on-warning", "--quiet", "--conf-dir", str(Path(__file__).parent), str(PAGES), str(SITE)])


if __name__ == "__main__":
    sys.exit(build())
