"""The figures of "Detection of Plastic Granules and Their Mixtures", measured on its authors' rig.

The keys are the infixes of our metrics.
"""

THRESHOLDS_PCT = (1, 2, 3, 5)

CLASSIFICATION = {
    # Tables 2 and 3: accuracy, mean share in per cent when wrong, and accuracy above each threshold.
    "metal.vis.": (0.9680, 2.58, 0.9813, 0.9861, 0.9884, 0.9941),
    "metal.nir.": (0.9336, 6.73, 0.9472, 0.9557, 0.9620, 0.9747),
    "metal.": (0.9776, 1.55, 0.9894, 0.9934, 0.9959, 0.9992),
    "vis.": (0.9072, 4.85, 0.9229, 0.9375, 0.9481, 0.9645),
    "nir.": (0.8695, 5.92, 0.8861, 0.9043, 0.9196, 0.9429),
    "": (0.9311, 3.30, 0.9473, 0.9618, 0.9717, 0.9843),
}

REGRESSION = {
    # Table 4, in points: MAE, MSE and R2 on the test mixtures, then the same cross-validated.
    "metal.vis.": (0.7677, 1.2592, 1.0, 0.8069, 1.4856, 1.0),
    "metal.nir.": (0.7458, 1.0446, 1.0, 0.7465, 1.0067, 1.0),
    "metal.": (0.6183, 0.7199, 1.0, 0.6604, 0.8530, 1.0),
    "vis.": (0.6510, 1.1244, 1.0, 0.6929, 1.2769, 1.0),
    "nir.": (0.6725, 0.9075, 1.0, 0.6747, 0.9165, 1.0),
    "": (0.5183, 0.6597, 1.0, 0.5248, 0.6395, 1.0),
}

VALIDATOR = {
    # Figure 7, worked out from its recall, precision and accuracy on 100 spectra: wrong pairs rejected and
    # accepted, then right pairs rejected and accepted.
    "vis.": (7, 1, 0, 92),
    "": (6, 1, 1, 92),
}
