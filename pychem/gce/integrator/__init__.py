"""The compiled integrator of one-zone models. tests/gce/reference.py is the same scheme in plain numpy."""
