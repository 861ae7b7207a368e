"""The tables of docs/verdict.md, by `python -m benchmarks.trials.verdict`."""
