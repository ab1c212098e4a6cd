version: 1
name: obp-closed
description: >-
  The connection is closed while a spectrum is awaited.
bench: wire
station: granulate
duration_s: 60
teach: {samples: [PE-white, PC-blue], scans: 12, lots: 2}
timeline:
  - {at_s: 0, feed: {PE-white: 100}}
  - {at_s: 30, wire_fault: unplugged, device: nir}
expect:
  - {error: "nir ... the link failed", after_s: 30, within_s: 10}
  - {metric: error, max: 0}
