version: 1
name: melt-blends
description: A short calibration on PP and PS, and then three blends of the same grades.
station: melt
duration_s: 1200
teach: {shares_pct: [90, 70, 50, 30, 10], scans: 20}
settings: {settle_s: 300}
timeline:
  - {at_s: 0, feed: {PP-EP548R: 70, PS-158K: 30}}
  - {at_s: 200, feed: {PP-EP548R: 55, PS-158K: 45}}
  - {at_s: 700, feed: {PP-EP548R: 35, PS-158K: 65}}
expect:
  - {metric: rmsep_wt_pct, max: 3}
  - {metric: flagged, max: 0.1}
