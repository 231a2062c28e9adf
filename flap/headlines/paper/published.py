"""The figures that the paper prints. None of them is measured here."""

from collections.abc import Mapping

from flap.report.comparison import Figures

# Team NP_PROBLEM at SemEval-2024 Task 7.
NP_PROBLEM = "NP_PROBLEM"
# Accuracy (all, copy, reasoning), ROUGE-1, 2 and L, BERTScore P, R and F1, MoverScore.
HEADLINES: Figures = {
    NP_PROBLEM: (73.487, 76.908, 67.257, 39.816, 17.577, 34.339, 27.800, 48.557, 37.816, 57.024),
    "ClusterCore": (38.233, 51.571, 13.942, 33.467, 11.837, 28.927, 31.876, 42.232, 37.026, 56.405),
    "Noot Noot": (38.393, 57.481, 3.6331, 31.47, 11.139, 27.284, 25.389, 43.977, 34.539, 55.559),
    "Infrrd.ai": (65.840, 68.354, 61.263, 46.789, 22.36, 42.095, 51.005, 47.260, 49.134, 59.731),
    "hinoki": (62.347, 66.284, 55.177, 43.072, 19.719, 38.999, 47.223, 43.444, 45.342, 58.711),
    "Challenges": (72.956, 82.170, 56.176, 31.220, 12.235, 26.859, 19.530, 47.559, 33.132, 55.362),
    "NCL_NLP": (62.122, 65.536, 55.904, 43.506, 19.388, 38.878, 46.402, 45.039, 45.734, 58.861),
    "YNU-HPCC": (69.044, 73.018, 61.807, 48.852, 24.681, 44.175, 51.553, 50.095, 50.381, 60.551),
    "NoNameTeam": (55.715, 57.681, 52.134, 40.646, 17.261, 35.745, 44.256, 40.387, 42.324, 57.736),
}
FILL_BY_KIND: Figures = {NP_PROBLEM: (92.2, 78.4)}
FILL_BY_STAGE: Mapping[str, Figures] = {
    "open": {NP_PROBLEM: (89,), "CTYUN-AI": (95,), "zhen qian": (94,), "YNU-HPCC": (93,)},
    "hidden": {NP_PROBLEM: (86,), "CTYUN-AI": (95,), "zhen qian": (94,), "YNU-HPCC": (94,)},
}
