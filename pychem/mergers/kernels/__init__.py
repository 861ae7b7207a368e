"""The compiled loops of the mock observations."""
