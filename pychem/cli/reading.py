"""The options of every command that reads stars."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from pychem import InputError

if TYPE_CHECKING:
    from pychem.catalog import Catalog


def _text(metavar: str, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help)


Where = Annotated[str | None, _text("CONDITION", 'Keep the stars that meet this, such as "SNR > 100 and LOGG < 3".')]
Columns = Annotated[
    list[str] | None,
    _text("NAME=MEANING", "What a column holds, such as dist=distance:kpc or 'mg=[Mg/Fe]'. Repeatable.", "--column"),
]
Extension = Annotated[str | None, _text("N|NAME", "Which table of a file that has several.")]


def meanings(columns: Sequence[str] | None) -> dict[str, str]:
    """The ``columns`` of ``catalog.read``, from the values of --column."""
    if wrong := [each for each in columns or () if "=" not in each]:
        raise InputError(f"--column takes a name and a meaning, as in --column dist=distance:kpc, not {wrong[0]!r}.")
    return {name: meaning for name, _, meaning in (each.rpartition("=") for each in columns or ())}


@dataclass(frozen=True)
class Reading:
    """Each field is an option of any command that has a parameter of this type."""

    where: Where = None
    join: Annotated[str | None, _text("FILE", "A second table, such as ages, to join by identifier.")] = None
    columns: Columns = None
    id: Annotated[str | None, _text("COLUMN", "The column of identifiers, if it is not found.", "--id")] = None
    age: Annotated[str | None, _text("COLUMN", "The column of ages, if there are several.", "--age")] = None
    relative_to: Annotated[str | None, _text("H|Fe|absolute", "What columns named by a bare symbol hold.")] = None
    version: Annotated[str | None, _text("LIST", "Which versions of an abundance to take, such as 3N,3L.")] = None
    solar: Annotated[
        str | None,
        _text("SCALE", "For absolute abundances: asplund2009, asplund2021, grevesse2007 or lodders2003."),
    ] = None
    survey: Annotated[str | None, _text("NAME", "Whose flags and cuts apply, if the columns do not show it.")] = None
    extension: Extension = None
    sun: Annotated[str | None, _text("R,Z", "The Sun's place in kpc, for R and z. By default 8,0.025.")] = None
    keep_flagged: Annotated[
        bool, Option("--keep-flagged", help="Keep the stars, repeats and values that the survey flags.")
    ] = False

    def inputs(self, files: Sequence[str] | None) -> list[str]:
        """Every file that is read, so that none is written over."""
        return [*(files or ()), *filter(None, [self.join])]

    def stars(self, files: Sequence[str]) -> "Catalog":
        from pychem import catalog

        options = {name: value for name, value in vars(self).items() if value is not None and name != "where"}
        options["columns"] = meanings(self.columns)
        if self.sun:
            options["sun"] = tuple(self.sun.split(","))
        stars = catalog.read(list(files), **options)
        if self.where and not len(stars := stars.query(self.where)):
            raise InputError(f'No star of {stars.source} meets "{self.where}".')
        return stars
