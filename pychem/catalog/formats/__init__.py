"""From a file or an object to a plain table."""

from pychem.catalog.delimited import unique_names
from pychem.catalog.tables import read_table, source_name

__all__ = ["read_table", "source_name", "unique_names"]
