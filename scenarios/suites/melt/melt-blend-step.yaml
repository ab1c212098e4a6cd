version: 1
name: melt-blend-step
description: >-
  Eight steady hours at 70 % PP. Then the PP feeder steps six times and drifts four times, past the tolerance of 2 wt %.
station: melt
duration_s: 61200
teach:
  blend: [PP-EP548R, PS-158K]
settings:
  target_pct: 70
timeline:
  - {at_s: 0, feed: {PP-EP548R: 70, PS-158K: 30}}
  - {at_s: 28800, draw: feeder_steps, count: 6, every_s: 2400}
  - {at_s: 43200, draw: feeder_drifts, count: 4, every_s: 4500}
score: [feeders]
expect:
  - {metric: steps.scans_to_alarm, max: 5, min_count: 6}
  - {metric: drifts.off_at_alarm_wt_pct, max: 3, min_count: 4}
  - {metric: steady_h, min: 8}
  - {metric: false_alarms, max: 0}
