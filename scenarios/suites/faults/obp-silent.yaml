version: 1
name: obp-silent
description: >-
  A spectrometer stops answering.
bench: wire
station: granulate
duration_s: 60
teach: {samples: [PE-white, PC-blue], scans: 12, lots: 2}
timeline:
  - {at_s: 0, feed: {PE-white: 100}}
  - {at_s: 30, wire_fault: silent, device: vis}
expect:
  - {error: "vis ... check cable and power", after_s: 30, within_s: 20}
  - {metric: error, max: 0}
