"""The likelihood's compiled loops."""
