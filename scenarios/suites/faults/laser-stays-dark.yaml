version: 1
name: laser-stays-dark
description: >-
  The laser answers OK, and waits for its key (pycobolt 6).
bench: wire
station: melt
duration_s: 120
teach: {shares_pct: [90, 70, 50, 30, 10], scans: 20}
world: {extruder: {start_c: 200, hopper_kg: 0.003, hold_up_kg: 0.007}, laser: {key_is_on: false}}
settings: {settle_s: 45, soak_s: 60, scan_s: 2}
score: [safety]
timeline:
  - {at_s: 0, feed: {PP-EP548R: 70, PS-158K: 30}}
expect:
  - {error: "laser: it did not come on ... check its key"}
  - {metric: safety.left_on, max: 0}
