from pychem.catalog.formats import source_name

__all__ = ["source_name"]
