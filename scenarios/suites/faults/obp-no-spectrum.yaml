version: 1
name: obp-no-spectrum
description: >-
  Commands are answered, but a spectrum never is (python-seabreeze 108).
bench: wire
station: granulate
duration_s: 60
teach: {samples: [PE-white, PC-blue], scans: 12, lots: 2}
timeline:
  - {at_s: 0, feed: {PE-white: 100}}
  - {at_s: 30, wire_fault: no_spectrum, device: nir}
expect:
  - {error: "nir ... no raw spectrum reply", after_s: 30, within_s: 20}
  - {metric: error, max: 0}
