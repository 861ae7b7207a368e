"""What all results have in common."""

import html
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


class Tabular:
    """A result that a notebook shows as its one-line description and its table."""

    def to_pandas(self) -> "pd.DataFrame":
        raise NotImplementedError

    def _repr_html_(self) -> str:
        table = self.to_pandas().to_html(max_rows=20, max_cols=20, notebook=True)
        return f"<p>{html.escape(repr(self))}</p>{table}"
