"""The options of every command that reads stars."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from pychem.catalog import Catalog


@dataclass(frozen=True)
class Reading:
    """Each field is an option of any command that has a parameter of this type."""

    join: Annotated[str | None, Option(metavar="FILE", help="A second table, such as ages, to join by identifier.")] = (
        None
    )
    id: Annotated[
        str | None, Option("--id", metavar="COLUMN", help="The column of identifiers, if it is not found.")
    ] = None
    age: Annotated[str | None, Option("--age", metavar="COLUMN", help="The column of ages, if there are several.")] = (
        None
    )
    relative_to: Annotated[str | None, Option(metavar="H|Fe", help="What columns named by a bare symbol are over.")] = (
        None
    )
    version: Annotated[
        str | None, Option(metavar="LIST", help="Which versions of an abundance to take, such as 3N,3L.")
    ] = None
    keep_flagged: Annotated[bool, Option("--keep-flagged", help="Keep the stars and values that the survey flags.")] = (
        False
    )

    def inputs(self, files: Sequence[str] | None) -> list[str]:
        """Every file that is read, so that none is written over."""
        return [*(files or ()), *filter(None, [self.join])]

    def stars(self, files: Sequence[str]) -> "Catalog":
        """With a join, ``id`` and ``age`` apply to whichever table has such a column."""
        from pychem import catalog

        (file,), join, id, age = files, self.join, self.id, self.age
        options: dict[str, Any] = {name: getattr(self, name) for name in ("relative_to", "version", "keep_flagged")}
        if not join:
            return catalog.read(file, id=id, age=age, **options)
        tables = {source: catalog.read_table(source, text=id) for source in (file, join)}

        def where_found(name: str | None, source: str) -> str | None:
            holders = [each for each, table in tables.items() if name and name.lower() in map(str.lower, table)]
            return name if source in holders or not holders else None

        first, second = (
            replace(
                catalog.read(tables[each], id=where_found(id, each), age=where_found(age, each), **options),
                source=Path(each).name,
            )
            for each in (file, join)
        )
        if age and not where_found(age, join):
            second = replace(
                second, properties={name: each for name, each in second.properties.items() if "age" not in name}
            )
        return first.join(second)
