# R and rpy2 must come from one channel. pip adds the Python dependencies (see the Makefile).
name: pychem
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - r-base=4.4
  - rpy2
  - r-ape
  - r-c50
  - r-class
  - r-cluster
  - r-e1071
  - r-phangorn # Only the tests use it.
