version: 1
name: obp-flipped-bit
description: >-
  One bit of one spectrum flips, which only the checksum shows.
bench: wire
station: granulate
duration_s: 60
teach: {samples: [PE-white, PC-blue], scans: 12, lots: 2}
timeline:
  - {at_s: 0, feed: {PE-white: 100}}
  - {at_s: 30, wire_fault: flipped_bit, device: vis}
expect:
  - {event: recovered, after_s: 30, within_s: 10}
  - {metric: error, max: 0}
