version: 1
name: modbus-silent
description: >-
  The screw's drive stops answering. The laser and the heaters still go off.
bench: wire
station: melt
duration_s: 120
teach: {shares_pct: [90, 70, 50, 30, 10], scans: 20}
world: {extruder: {start_c: 200, hopper_kg: 0.003, hold_up_kg: 0.007}, laser: {warm_up_s: 0}}
settings: {settle_s: 45, soak_s: 60, scan_s: 2}
score: [safety]
timeline:
  - {at_s: 0, feed: {PP-EP548R: 70, PS-158K: 30}}
  - {at_s: 30, wire_fault: silent, device: screw}
expect:
  - {error: "screw ... no reply", after_s: 30, within_s: 10}
  - {error: "screw is not confirmed safe"}
  - {metric: safety.left_on, max: 1}
