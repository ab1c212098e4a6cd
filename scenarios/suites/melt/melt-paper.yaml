version: 1
name: melt-paper
description: >-
  The melt paper's experiment: 10 calibration and 27 prediction blends of PP and PS, 50 scans each, through all
  twelve of its models and through the default method.
station: melt
duration_s: 24300
teach:
  blend: [PP-EP548R, PS-158K]
timeline:
  - {at_s: 0, sweep: [PP-EP548R, PS-158K], every_s: 900}
  - {at_s: 8100, sweep: [PP-HP741T, PS-158K], every_s: 900}
  - {at_s: 16200, sweep: [PP-7033N, PS-PG33], every_s: 900}
score: [paper]
expect:
  - {metric: paper.error, min: 0.9, max: 2.0, min_count: 27}
  - {metric: paper.unseen_grade_ratio, min: 1}
  - {metric: paper.fusion_ratio, max: 1}
  - {metric: paper.raman_pls_ratio, min: 1}
  - {metric: error_ratio, max: 0.5, min_count: 27}
