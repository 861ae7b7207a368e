import compileall
import importlib
import sys
import warnings

import pychem
import r_bridge
from benchmarks.measure import HEADER

TOPICS = (
    *("catalogues", "evolution", "fitting", "verdict", "trees", "clustering", "mergers"),
    *("commands", "surveys", "everything"),
)

warnings.simplefilter("ignore")  # The peers have much to say.
if unknown := set(sys.argv[1:]) - set(TOPICS):
    sys.exit(f"No such topic: {', '.join(unknown)}. Choose from {', '.join(TOPICS)}.")
for package in (pychem, r_bridge):  # As pip does on installing them.
    compileall.compile_dir(package.__path__[0], quiet=1)
for topic in sys.argv[1:] or TOPICS:
    module = importlib.import_module(f"benchmarks.{topic}")
    print(f"\n### {topic.capitalize()}\n\n{getattr(module, 'HEADER', HEADER)}")
    for line in module.rows():
        print(line, flush=True)
