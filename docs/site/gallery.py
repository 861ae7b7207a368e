"""A vignette as a page: its text, its code, what that prints and the figures that it saves."""

import contextlib
import io
import re
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock


def write_page(script: Path, pages: Path, reports: Path) -> Path | None:
    """Run the script a cell at a time, and write its page among ``pages``. Returns its first figure, if any."""
    names = {"__name__": "__main__"}
    parts: list[str] = []
    figures: list[Path] = []
    (pages / script.stem).mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch), mock.patch.object(sys, "argv", [""]):
        for cell in script.read_text().split("# %%")[1:]:
            kind, _, body = cell.partition("\n")
            if "[markdown]" in kind:
                parts.append(re.sub(r"^# ?", "", body, flags=re.MULTILINE))
                continue
            before = set(Path().rglob("*"))
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(compile(body, str(script), "exec"), names)
            parts.append(f"```python\n{body.strip()}\n```")
            if printed.getvalue():
                parts.append(f"```text\n{printed.getvalue().rstrip()}\n```")
            for file in sorted(set(Path().rglob("*")) - before, key=lambda file: file.stat().st_mtime_ns):
                name = f"{script.stem}/{len(parts)}-{file.name}"
                if file.suffix == ".png":
                    figures.append(Path(shutil.copy(file, pages / name)))
                    parts.append(f"![{file.stem.replace('_', ' ')}]({name})")
                elif file.name == "report.html":
                    (copy := reports / pages.name / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(file, copy)
                    parts.append(f'<p><a href="{name}">The whole report, with the figures\' captions</a></p>')
    (pages / f"{script.stem}.md").write_text("\n\n".join(parts) + "\n")
    return figures[0] if figures else None
