version: 1
name: grbl-restart
description: >-
  The board restarts into its alarm state, as when its port is opened, and loses its position (grbl 160).
bench: wire
station: granulate
duration_s: 60
teach: {samples: [PE-white, PC-blue], scans: 12, lots: 2}
timeline:
  - {at_s: 0, feed: {PE-white: 100}}
  - {at_s: 30, wire_fault: restart, device: stage}
expect:
  - {error: "stage ... restarted ... lost its position", after_s: 30, within_s: 10}
  - {metric: error, max: 0}
