version: 1
name: grbl-lost-bytes
description: >-
  A USB bridge drops the end of a line, and with it the answer (grbl 1116). The move is not sent again.
bench: wire
station: granulate
duration_s: 60
teach: {samples: [PE-white, PC-blue], scans: 12, lots: 2}
timeline:
  - {at_s: 0, feed: {PE-white: 100}}
  - {at_s: 30, wire_fault: lost_bytes, device: stage}
expect:
  - {error: "stage ... no reply to 'G1", after_s: 30, within_s: 30}
  - {metric: error, max: 0}
