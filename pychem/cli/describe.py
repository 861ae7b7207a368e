import json
from typing import Annotated, Any

from typer import Option

from pychem.cli import options
from pychem.cli.reading import Reading

_PROPERTIES = {"age": "age (Gyr)", "R": "R (kpc)", "z": "z (kpc)", "Teff": "Teff (K)", "logg": "log g", "snr": "S/N"}


def describe(
    reading: Reading,
    files: options.Files,
    as_json: Annotated[bool, Option("--json", help="Print JSON, for programs.")] = False,
) -> None:
    """Show what is recognised in a catalogue, and what is not."""
    from pychem import catalog

    stars = reading.stars(files)
    if not any(name in stars for name in ("age", *stars.measured)):
        catalog.select(stars)  # It says why there is nothing here to use.
    found = catalog.describe(stars)
    print(json.dumps(found, indent=2, ensure_ascii=False) if as_json else _as_text(found))


def _as_text(found: dict[str, Any]) -> str:
    def figure(value: float | None, form: str) -> str:
        return "" if value is None else format(value, form)

    named = f", named by {found['id_column']}" if found["id_column"] else ""
    lines = [f"{found['source']}: {found['stars']:,} stars{named}"]
    lines += [f"Cut for {cut['reason']}: {cut['removed']:,}." for cut in found["cuts"]]
    lines += ["", f"{'':14}{'Stars':>8}{'Mean':>9}{'Error':>8}  From"]
    for label, each in found["abundances"].items():
        reasons = ("sentinels", "limits", "flagged", "placeholders", "impossible")
        aside = "".join(f"; {each[reason]:,} {reason}" for reason in reasons if reason in each)
        columns = ", ".join(dict.fromkeys(filter(None, [each["column"], each["error_column"]])))
        mean, error = figure(each["mean"], "+.3f"), figure(each["median_error"], ".3f")
        used = next((other for other in found["ratios"] if other.split("/")[0] == label.split("/")[0]), label)
        if used not in found["abundances"] and found["ratios"][used]["count"]:
            aside += f"; mean {used} {found['ratios'][used]['mean']:+.3f}"
        lines.append(f"{label:14}{each['count']:8,}{mean:>9}{error:>8}  {columns}{aside}")
    for name, title in _PROPERTIES.items():
        if name in found:
            mean = figure(found[name]["mean"], ".0f" if name in ("Teff", "snr") else ".3f")
            error = figure(found["age_error"]["median"], ".3f") if name == "age" else ""
            lines.append(f"{title:14}{found[name]['count']:8,}{mean:>9}{error:>8}".rstrip())
    lines += [
        "",
        f"{found['complete']:,} stars have all of the {len(found['default_elements'])} abundances used by default.",
    ]
    lines += [f"An analysis cuts {count:,} stars for {reason}." for reason, count in found["flags"].items()]
    return "\n".join(lines + found["notes"])
