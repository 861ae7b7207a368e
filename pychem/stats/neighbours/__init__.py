"""The exact nearest-neighbour search that Ward's method and Isomap share."""
