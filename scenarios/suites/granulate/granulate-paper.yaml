version: 1
name: granulate-paper
description: >-
  The granulate paper's experiments on 25 materials, with its method and ours on the same spectra, and both
  again on physical mixtures. The first run trains seven networks; later ones find them in the cache.
station: granulate
duration_s: 6000
teach: {count: 25, scans: 50, lots: 1, empty_frame: true}
settings:
  averages: 10
timeline:
  - {at_s: 0, draw: pairs, count: 600, every_s: 10}
score: [paper]
expect:
  # The targets are for the calibrated twin. A measured library's figures are reported as they come.
  - {metric: paper.error, min: 0.04, max: 0.11, min_count: 300, unless: world.library}
  - {metric: error_ratio, max: 0.5, min_count: 300, unless: world.library}
  - {metric: by_scan.error_ratio, max: 0.5, min_count: 300, unless: world.library}
  - {metric: default.share_error_pct, max: 0.52, min_count: 300, unless: world.library}
  # Summed spectra suit a linear unmixer, so the error on real pellets stands beside those.
  - {metric: default.physical.error, max: 0.15, min_count: 250, unless: world.library}
  - {metric: flagged, max: 0.02}
