"""The figures of the DMA paper's Tables 2 and 3."""

from scenarios.dma.metrics import NEIGHBOURS

TABLE_2 = {
    "simca.q": (98.93, 7.6), "simca.d": (75.42, 1.0), "simca.minimum": (100, 13.8), "simca.mean": (88.78, 0.3),
    "simca.geometric": (100, 6.9), "network": (99.34, 0),
    **{key: (98.68 if key in ("knn3", "knn3_pca", "knn4_pca") else 99.01, 0) for key in NEIGHBOURS},
}  # fmt: skip
"""Per cent right of those classified, and per cent of outliers. The outliers of Q and D are Table 3's, as our copy of
Table 2 swaps them."""
TABLE_3 = {
    "simca.d": {
        "PS": "92.7; PET 1.8; outliers 5.5", "ABS": "85.0; PA46 10.0, PET 5.0", "PC": "35.0; PA46 35.0, PET 30.0",
        "LDPE": "96.0; PA46 4.0", "PP": "51.0; PA46 49.0", "HDPE": "75.6; PA46 24.4", "PA46": "100.0",
        "PA6": "77.8; PA46 22.2", "PA66": "100.0", "PBT": "85.7; PA46 14.3", "PET": "88.1; PA46 9.5, PP 2.4",
    },
    "simca.q": {
        "PS": "90.9; outliers 9.1", "ABS": "85.0; outliers 15.0", "PC": "92.5; outliers 7.5",
        "LDPE": "88.0; PA6 4.0; outliers 8.0", "PP": "92.2; outliers 7.8", "HDPE": "87.8; PA66 2.4; outliers 9.8",
        "PA46": "100.0", "PA6": "100.0", "PA66": "100.0", "PBT": "100.0", "PET": "92.9; PA66 2.4; outliers 4.8",
    },
}  # fmt: skip
