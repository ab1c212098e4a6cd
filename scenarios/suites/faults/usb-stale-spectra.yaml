version: 1
name: usb-stale-spectra
description: >-
  After a change of exposure, three spectra still have the old one (python-seabreeze 110).
bench: wire
station: melt
duration_s: 120
teach: {shares_pct: [90, 70, 50, 30, 10], scans: 20}
world: {extruder: {start_c: 200, hopper_kg: 0.003, hold_up_kg: 0.007}, laser: {warm_up_s: 0}}
settings: {settle_s: 45, soak_s: 60, scan_s: 2}
score: [safety]
timeline:
  - {at_s: 0, feed: {PP-EP548R: 70, PS-158K: 30}}
  - {wire_fault: stale_spectra, device: raman}
expect:
  - {event: recovered, within_s: 0}
  - {metric: worst_error_wt_pct, max: 5}
  - {metric: flagged, max: 0.1}
