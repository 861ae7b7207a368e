"""The compiled loops of the N-body code."""
