from pychem import gce

track = gce.evolve(gce.MW_FID.replace(imf="salpeter", delays="power_law", eta=lambda t: 3 - t / 6))
track.ratio("Mg", "Fe"), track.to_pandas()

tracks = gce.evolve(gce.Grid({"eta": [1, 3], "ia_model": ["W7", "WDD2"]}), elements=["O", "Fe", "Eu"])
stars = gce.mock_stars(tracks, 200, shares={"AA": 3, "BB": 1}, errors=0.05, quench={"BB": 4}, rng=1)
