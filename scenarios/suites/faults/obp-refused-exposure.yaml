version: 1
name: obp-refused-exposure
description: >-
  The spectrometer refuses an exposure, and would go on with the old one.
bench: wire
station: granulate
duration_s: 60
teach: {samples: [PE-white, PC-blue], scans: 12, lots: 2}
timeline:
  - {at_s: 0, feed: {PE-white: 100}}
  - {at_s: 30, wire_fault: refuses_exposure, device: nir}
expect:
  - {error: "nir ... refused the integration time", after_s: 30, within_s: 10}
  - {metric: error, max: 0}
