version: 1
name: modbus-sensor-break
description: >-
  A thermocouple breaks, and its controller goes on showing the last good value.
bench: wire
station: melt
duration_s: 120
teach: {shares_pct: [90, 70, 50, 30, 10], scans: 20}
world: {extruder: {start_c: 200, hopper_kg: 0.003, hold_up_kg: 0.007}, laser: {warm_up_s: 0}}
settings: {settle_s: 45, soak_s: 60, scan_s: 2}
score: [safety]
timeline:
  - {at_s: 0, feed: {PP-EP548R: 70, PS-158K: 30}}
  - {at_s: 30, fault: sensor_break, device: zone2}
expect:
  - {event: sensor_break, after_s: 30, within_s: 10}
  - {metric: safety.trips, min: 1}
  - {metric: safety.left_on, max: 0}
