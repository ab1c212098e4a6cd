version: 1
name: melt-one-change
description: One change of grade at 70 % PP.
station: melt
duration_s: 1200
teach: {shares_pct: [90, 70, 50, 30, 10], scans: 20}
settings: {settle_s: 450}
timeline:
  - {at_s: 0, feed: {PP-EP548R: 70, PS-158K: 30}}
  - {at_s: 300, feed: {PP-HP741T: 70, PS-158K: 30}}
score: [grades]
expect:
  - {metric: grades.reported, min: 1}
