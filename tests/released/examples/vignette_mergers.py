from pathlib import Path

from pychem import mergers, nbody
from pychem.report import mergers as report
from pychem.report.folder import ResultFolder
from pychem.studies import mergers as study

output = Path("results/vignette-mergers")

runs = [nbody.Run(f"alone, W0 = {w0}", (nbody.Cluster(w0, 3000),), start=5, n_snapshots=25) for w0 in (3, 5, 7)]
for w0, share, impact in [(3, 0.5, 0), (6, 0.5, 0), (5, 0.6, 0.3)]:
    pair = tuple(nbody.Cluster(w0, round(3000 * mass), mass) for mass in (share, 1 - share))
    runs.append(nbody.Run(f"merger, W0 = {w0}", pair, start=30, n_snapshots=25, impact=impact))
simulations = nbody.simulate(runs, output / "runs")

result = study.run(simulations, splits=20, rng=1)
print(result.to_pandas().query("not drop_pc1").round(3))
print(report.write(result, ResultFolder(output, "mergers study")))

positions = nbody.King(5).sample(2000, rng=1)[0][:, :2] * [1, 0.75]
verdict = mergers.classify(mergers.Members("A flattened King model", positions), simulations, rng=1)
print(*report.verdict_findings(verdict), sep="\n")
