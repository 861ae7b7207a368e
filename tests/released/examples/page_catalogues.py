import pandas as pd

from pychem import catalog

table = pd.DataFrame({"id": ["a", "b"], "FE_H": [-0.4, 0.1], "MG_FE": [0.25, -9999.99], "MG_FE_ERR": 0.02})
stars = catalog.read(table).join(catalog.read(pd.DataFrame({"id": ["A"], "age": [9.0]})))
stars["[Mg/H]"], stars["age"]
stars.within(-1, 1).complete().cuts
