version: 1
name: melt-monitor
description: >-
  Watches an extruder that somebody else runs, until it is stopped. Its heaters and screw get no write. Give it a
  stored model with --method, or it first asks for the calibration blends.
station: melt
duration_s: null
teach: {}
settings:
  extruder: observe
timeline:
  - {at_s: 0, feed: {PP-EP548R: 70, PS-158K: 30}}
expect:
  - {metric: flagged, max: 0.05}
  - {metric: lab.rmse_pct, max: 1.5}
