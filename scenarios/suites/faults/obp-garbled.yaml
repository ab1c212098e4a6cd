version: 1
name: obp-garbled
description: >-
  Noise on the line damages every reply.
bench: wire
station: granulate
duration_s: 60
teach: {samples: [PE-white, PC-blue], scans: 12, lots: 2}
timeline:
  - {at_s: 0, feed: {PE-white: 100}}
  - {at_s: 30, wire_fault: garbled, device: vis}
expect:
  - {error: "vis ... made no frame", after_s: 30, within_s: 20}
  - {metric: error, max: 0}
