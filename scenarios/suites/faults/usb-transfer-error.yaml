version: 1
name: usb-transfer-error
description: >-
  Every transfer fails until the device is plugged in again (python-seabreeze 123). The other sensor goes on.
bench: wire
station: melt
duration_s: 120
teach: {shares_pct: [90, 70, 50, 30, 10], scans: 20}
world: {extruder: {start_c: 200, hopper_kg: 0.003, hold_up_kg: 0.007}, laser: {warm_up_s: 0}}
settings: {settle_s: 45, soak_s: 60, scan_s: 2}
score: [safety]
timeline:
  - {at_s: 0, feed: {PP-EP548R: 70, PS-158K: 30}}
  - {at_s: 30, wire_fault: unplugged, device: raman}
  - {at_s: 60, wire_fault: mended, device: raman}
  - {at_s: 60, fault: mended}
expect:
  - {event: one_sensor, after_s: 30, within_s: 15}
  - {metric: flagged, min: 0.15, max: 0.45}
  - {metric: worst_error_wt_pct, max: 5}
