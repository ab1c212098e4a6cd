version: 1
name: grbl-unplugged
description: >-
  The stage's controller is unplugged, so neither the stage nor its lamp can be confirmed safe.
bench: wire
station: granulate
duration_s: 60
teach: {samples: [PE-white, PC-blue], scans: 12, lots: 2}
timeline:
  - {at_s: 0, feed: {PE-white: 100}}
  - {at_s: 30, wire_fault: unplugged, device: stage}
expect:
  - {error: "the link failed", after_s: 30, within_s: 10}
  - {error: "stage is not confirmed safe"}
  - {error: "lamp is not confirmed safe"}
  - {metric: error, max: 0}
