"""The figures that the papers print. None of them is measured here."""

from collections.abc import Mapping

from flap.report.comparison import Figures

# FLAP: Table-to-Text Generation with Feature Indication and Numerical Reasoning Pretraining.
# RG P, RG #, CS P, CS R, CS F1, CO, BLEU.
ROTOWIRE: Figures = {
    "Template": (99.93, 54.27, 26.86, 57.90, 36.69, 14.82, 8.93),
    "NCP": (86.84, 34.26, 33.37, 50.95, 40.58, 18.07, 16.50),
    "ENT": (91.16, 30.03, 38.45, 48.26, 42.80, 19.90, 16.13),
    "Hierarchical-k": (88.46, 41.82, 33.07, 48.60, 39.35, 17.79, 16.77),
    "Macro": (97.51, 41.09, 35.57, 58.05, 44.11, 19.87, 15.46),
    "HETD": (92.02, 31.51, 35.82, 47.74, 40.93, 20.60, 16.85),
    "DUV": (86.27, 26.97, 40.44, 48.61, 44.15, 23.14, 15.92),
    "HEnc": (93.14, 32.73, 40.80, 55.88, 47.16, 25.30, 17.96),
    "BART": (94.47, 37.07, 38.82, 55.88, 45.81, 20.85, 19.13),
    "FLAP": (93.21, 21.39, 53.18, 46.24, 49.46, 25.44, 18.32),
}
RW_FG: Figures = {
    "Template": (98.89, 51.80, 23.98, 43.96, 31.03, 10.25, 12.09),
    "ENT": (93.72, 35.69, 39.04, 49.29, 43.57, 17.5, 21.23),
    "NCP": (94.21, 35.99, 43.31, 55.15, 48.52, 23.46, 23.86),
    "NCP+TR": (95.70, 37.49, 42.90, 56.91, 48.92, 24.47, 24.41),
    "HEnc": (94.75, 38.08, 42.72, 57.56, 49.04, 25.23, 24.52),
    "BART": (95.03, 37.41, 44.89, 57.61, 50.46, 24.92, 25.89),
    "FLAP": (94.15, 28.96, 53.58, 52.35, 52.95, 26.16, 25.03),
}
SELECTORS: Mapping[str, Figures] = {
    "test": {
        "SVM": (38.95, 39.70, 39.32),
        "Random forest": (64.94, 37.73, 47.73),
        "XGBoost": (58.58, 47.10, 52.22),
    },
    "valid": {
        "SVM": (39.51, 39.89, 39.70),
        "Random forest": (65.88, 38.55, 48.64),
        "XGBoost": (59.64, 48.38, 53.42),
    },
}
# The changes are as printed, though a few don't follow from the two rows above them.
EXPOSURE: Mapping[str, Figures] = {
    "test": {
        "BART-pipe, gold": (86.84, 25.38, 89.21, 87.55, 88.37, 49.24, 27.19),
        "BART-pipe, predicted": (88.12, 22.39, 50.84, 42.66, 46.39, 23.51, 15.17),
        "BART-pipe, change in %": (1.47, -11.74, -42.99, -51.27, -47.50, -52.25, -44.20),
        "FLAP, gold": (92.29, 27.36, 82.13, 85.36, 83.71, 48.89, 27.54),
        "FLAP, predicted": ROTOWIRE["FLAP"],
        "FLAP, change in %": (0.99, -21.82, -35.23, -45.80, -40.90, -47.96, -33.47),
    },
    "valid": {
        "BART-pipe, gold": (86.93, 24.80, 89.30, 87.74, 89.00, 48.81, 26.53),
        "BART-pipe, predicted": (88.27, 21.95, 52.08, 43.77, 47.56, 24.48, 15.33),
        "BART-pipe, change in %": (1.54, -11.49, -41.67, -50.11, -46.56, -49.84, -42.21),
        "FLAP, gold": (92.81, 26.72, 82.13, 85.36, 83.48, 48.44, 27.34),
        "FLAP, predicted": (92.29, 22.44, 54.02, 47.53, 50.56, 26.41, 18.75),
        "FLAP, change in %": (-0.56, -18.37, -34.22, -44.17, -39.43, -45.47, -31.42),
    },
}
CROSS_VALIDATED: Mapping[str, Figures] = {
    "test": {
        "BART-pipe": (50.74, 19.16, 28.01, 37.92, 32.22, 16.03, 15.35),
        "FLAP": (94.65, 37.08, 40.29, 58.40, 47.68, 23.27, 19.36),
    },
    "valid": {
        "BART-pipe": (50.58, 18.98, 28.11, 39.07, 32.69, 15.86, 15.31),
        "FLAP": (94.80, 36.72, 40.32, 59.69, 48.12, 24.31, 19.57),
    },
}
ABLATION: Mapping[str, Figures] = {
    "test": {
        "Baseline": ROTOWIRE["BART"],
        "Baseline + pretraining": (94.83, 36.98, 39.80, 57.61, 47.07, 22.89, 19.72),
        "Baseline + pretraining + indication": ROTOWIRE["FLAP"],
    },
    "valid": {
        "Baseline": (94.56, 36.13, 38.64, 56.02, 45.72, 21.59, 18.92),
        "Baseline + pretraining": (94.87, 36.57, 39.66, 58.12, 47.14, 23.50, 19.72),
        "Baseline + pretraining + indication": EXPOSURE["valid"]["FLAP, predicted"],
    },
}
