"""The compiled integrator of one-zone models. tests/gce/test_reference.py has the same scheme in plain numpy."""
