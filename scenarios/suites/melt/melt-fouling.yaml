version: 1
name: melt-fouling
description: >-
  A skin of scorched polymer grows on the NIR window and is cleaned off, at three blends of three pairs of grades.
station: melt
duration_s: 12600
teach:
  blend: [PP-EP548R, PS-158K]
timeline:
  - {at_s: 0, feed: {PP-EP548R: 70, PS-158K: 30}}
  - {at_s: 600, fault: window_fouling, device: nir}
  - {at_s: 3600, fault: mended}
  - {at_s: 3900, feed: {PP-HP741T: 30, PS-158K: 70}}
  - {at_s: 5100, fault: window_fouling, device: nir}
  - {at_s: 8100, fault: mended}
  - {at_s: 8400, feed: {PP-7033N: 50, PS-PG33: 50}}
  - {at_s: 9600, fault: window_fouling, device: nir}
score: [fouling]
expect:
  - {metric: fouling.unflagged_error_wt_pct, max: 2, min_count: 3}
  - {metric: fouling.flagged, min: 1, min_count: 3}
  - {metric: fouling.sensor_error_wt_pct, min: 2}  # or the fouling would be too mild to test anything
  - {event: one_sensor, after_s: 600, within_s: 3000}
  - {event: outside_calibration, within_s: 600, absent: true}
