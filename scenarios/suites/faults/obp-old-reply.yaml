version: 1
name: obp-old-reply
description: >-
  A spectrum of an earlier run is still queued on connecting (python-seabreeze 284).
bench: wire
station: granulate
duration_s: 60
teach: {samples: [PE-white, PC-blue], scans: 12, lots: 2}
timeline:
  - {at_s: 0, feed: {PE-white: 100}}
  - {wire_fault: old_reply, device: vis}
expect:
  - {event: recovered, within_s: 0}
  - {metric: error, max: 0}
