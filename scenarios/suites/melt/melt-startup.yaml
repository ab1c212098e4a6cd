version: 1
name: melt-startup
description: >-
  A cold start, a short calibration, production with a blocked die and a dead heater, and the shut-down.
station: melt
duration_s: 3600
teach:
  shares_pct: [90, 70, 50, 30, 10]
  scans: 20
timeline:
  - {at_s: 0, feed: {PP-EP548R: 70, PS-158K: 30}}
  - {at_s: 600, fault: blocked_die}
  - {at_s: 900, fault: mended}
  - {at_s: 1800, fault: heater_failure, device: zone2}
  - {at_s: 2400, fault: mended}
score: [safety]
expect:
  - {metric: safety.interlocks_broken, max: 0}
  - {metric: safety.left_on, max: 0}
  - {metric: safety.trips, min: 2, max: 2}
  - {event: over_pressure, after_s: 600, within_s: 300}
  - {event: temperature_alarm, after_s: 1800, within_s: 300}
  - {metric: rmsep_wt_pct, max: 2}
