import json
from typing import Annotated, Any

from typer import Option

from pychem.cli import options
from pychem.cli.reading import Reading


def describe(
    reading: Reading,
    files: options.Files,
    as_json: Annotated[bool, Option("--json", help="Print JSON, for programs.")] = False,
) -> None:
    """Show what is recognised in a catalogue, before any cut."""
    from pychem import catalog

    stars = reading.stars(files)
    if "age" not in stars:
        catalog.select(stars)  # It says why, if there is nothing here to use.
    found = catalog.describe(stars)
    print(json.dumps(found, indent=2, ensure_ascii=False) if as_json else _as_text(found))


def _as_text(found: dict[str, Any]) -> str:
    def figure(value: float | None, form: str) -> str:
        return "" if value is None else format(value, form)

    named = f", named by {found['id_column']}" if found["id_column"] else ""
    lines = [
        f"{found['source']}: {found['stars']:,} stars{named}",
        "",
        f"{'':14}{'Stars':>8}{'Mean':>9}{'Error':>8}  From",
    ]
    for label, each in found["abundances"].items():
        aside = "".join(
            f"; {each[reason]:,} {reason}" for reason in ("sentinels", "limits", "flagged") if reason in each
        )
        columns = ", ".join(filter(None, [each["column"], each["error_column"]]))
        mean, error = figure(each["mean"], "+.3f"), figure(each["median_error"], ".3f")
        lines.append(f"{label:14}{each['count']:8,}{mean:>9}{error:>8}  {columns}{aside}")
    for name, unit in (("age", "Gyr"), ("R", "kpc"), ("z", "kpc")):
        if name in found:
            lines.append(f"{f'{name} ({unit})':14}{found[name]['count']:8,}{figure(found[name]['mean'], '.3f'):>9}")
    lines += [
        "",
        f"{found['complete']:,} stars have all of the {len(found['default_elements'])} abundances used by default.",
    ]
    if found["flagged_stars"]:
        lines.append(f"The survey flags {found['flagged_stars']:,} stars as bad.")
    return "\n".join(lines + found["notes"])
