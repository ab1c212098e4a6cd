version: 1
name: grbl-garbled
description: >-
  Noise on the line damages every reply of the stage.
bench: wire
station: granulate
duration_s: 60
teach: {samples: [PE-white, PC-blue], scans: 12, lots: 2}
timeline:
  - {at_s: 0, feed: {PE-white: 100}}
  - {at_s: 30, wire_fault: garbled, device: stage}
expect:
  - {error: "stage ... garbled status", after_s: 30, within_s: 30}
  - {error: "stage is not confirmed safe"}
  - {error: "lamp is not confirmed safe"}
  - {metric: error, max: 0}
