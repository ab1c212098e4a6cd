version: 1
name: grbl-double-ok
description: >-
  Each line is answered twice, as with CR LF line endings (grbl 982).
bench: wire
station: granulate
duration_s: 60
teach: {samples: [PE-white, PC-blue], scans: 12, lots: 2}
timeline:
  - {at_s: 0, feed: {PE-white: 100}}
  - {at_s: 30, wire_fault: double_ok, device: stage}
expect:
  - {error: "stage ... an 'ok' came that answers nothing", after_s: 30, within_s: 15}
  - {metric: error, max: 0}
