version: 1
name: obp-wide-pixels
description: >-
  Pixels come with 32 bits, so every second value is zero (python-seabreeze 272).
bench: wire
station: granulate
duration_s: 60
teach: {samples: [PE-white, PC-blue], scans: 12, lots: 2}
timeline:
  - {at_s: 0, feed: {PE-white: 100}}
  - {at_s: 30, wire_fault: wide_pixels, device: vis}
expect:
  - {error: "vis ... 2048 bytes, but 512 pixels need 1024", after_s: 30, within_s: 10}
  - {metric: error, max: 0}
