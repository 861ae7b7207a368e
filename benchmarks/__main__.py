import importlib
import sys
import warnings

from benchmarks.measure import HEADER

TOPICS = (
    *("catalogues", "evolution", "fitting", "verdict", "trees", "tree_command", "clustering", "groups", "mergers"),
    *("commands", "clustering_large", "large_fit", "first_verdict", "long_commands", "everything"),
)

warnings.simplefilter("ignore")  # The peers have much to say.
if unknown := set(sys.argv[1:]) - set(TOPICS):
    sys.exit(f"No such topic: {', '.join(unknown)}. Choose from {', '.join(TOPICS)}.")
for topic in sys.argv[1:] or TOPICS:
    module = importlib.import_module(f"benchmarks.{topic}")
    print(f"\n### {topic.replace('_', ' ').capitalize()}\n\n{getattr(module, 'HEADER', HEADER)}")
    for line in module.rows():
        print(line, flush=True)
