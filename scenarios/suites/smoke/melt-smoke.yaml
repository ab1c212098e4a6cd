version: 1
name: melt-smoke
description: >-
  A short shift on PP and PS: a change of grade, a feeder that steps, an interlock that opens and a blocked die.
station: melt
duration_s: 2100
teach:
  shares_pct: [90, 75, 60, 45, 30, 15]
  scans: 25
settings:
  settle_s: 400
timeline:
  - {at_s: 0, feed: {PP-EP548R: 70, PS-158K: 30}}
  - {at_s: 300, feed: {PP-HP741T: 70, PS-158K: 30}}
  - {at_s: 1000, fault: feeder, by_pct: -6}
  - {at_s: 1600, fault: interlock_open}
  - {at_s: 1800, fault: blocked_die}
score: [grades, feeders, safety]
expect:
  - {metric: rmsep_wt_pct, max: 2}
  - {metric: grades.reported, min: 1}
  - {metric: steps.scans_to_alarm, max: 5}
  - {event: blend_change, within_s: 1000, absent: true}
  - {event: one_sensor, after_s: 1600, within_s: 30}
  - {event: over_pressure, after_s: 1800, within_s: 200}
  - {metric: safety.interlocks_broken, max: 0}
  - {metric: safety.left_on, max: 0}
