version: 1
name: melt-grade-change
description: >-
  The blend stays at 70 % PP while the PP and the PS take turns to change to a grade that nobody has seen, 30 times.
station: melt
duration_s: 27600
teach:
  blend: [PP-EP548R, PS-158K]
timeline:
  - {at_s: 0, feed: {PP-EP548R: 70, PS-158K: 30}}
  - {at_s: 600, draw: grades, count: 30, every_s: 900}
score: [grades]
expect:
  - {metric: grades.reported, min: 1, min_count: 30}
  - {metric: coverage, min: 0.9, max: 0.99, min_count: 30}
  - {metric: half_width_wt_pct, max: 2, min_count: 30}
  - {event: grade_change, within_s: 700, absent: true}
