"""From a file or an object to a plain table. Nothing here knows what a column means."""

from pychem.catalog.formats.sheet import Sheet, Unread, unique_names
from pychem.catalog.formats.sources import Source, read_sheet, read_table, source_name

__all__ = ["Sheet", "Source", "Unread", "read_sheet", "read_table", "source_name", "unique_names"]
