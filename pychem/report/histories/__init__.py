"""The page, tables and figures of a study of chemical histories."""

from pychem.report.histories.page import findings, write

__all__ = ["FILES", "findings", "write"]

#: All that may be written, so that a folder holding such a name is refused before the work.
FILES = (
    "purity.csv",
    "importance.csv",
    "mixtures.csv",
    "figure_05_purities.png",
    "figure_06_shapley_values.png",
    "figure_12_shapley_values.png",
    "figure_01_star_formation.png",
    "figure_02_enrichment.png",
    "figure_11_fiducial_planes.png",
    "figure_03_fiducial_trees.png",
    "figure_04_joint_tree.png",
    "figure_07_example_trees.png",
    "figure_08_example_planes.png",
    "figure_09_example_budgets.png",
    "figure_10_example_paths.png",
    "figure_14_trees_against_mixtures.png",
    "figure_13_example_mixtures.png",
)
