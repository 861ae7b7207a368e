from concurrent.futures import ThreadPoolExecutor

from pychem import gce

with ThreadPoolExecutor(2) as executor:
    tracks = gce.evolve(gce.Grid({"eta": [1, 2, 3]}), executor=executor)
