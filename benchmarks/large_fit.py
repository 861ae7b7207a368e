"""The wall time of `pychem fit` on a whole survey."""

import tempfile

from benchmarks.measure import row, run_command, shared


def rows():
    with tempfile.TemporaryDirectory() as folder:
        measured = run_command("fit", shared("data/apogee/rc_dr14_27238.fits"), "-o", folder)
        yield row("`fit`, 27,238 stars, 15 elements", *measured, target="120 s; 2 GB")
