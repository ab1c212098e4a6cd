version: 1
name: grbl-stuck-switch
description: >-
  A limit switch sticks, and homing ends in an alarm (Universal G-Code Sender 2372).
bench: wire
station: granulate
duration_s: 60
teach: {samples: [PE-white, PC-blue], scans: 12, lots: 2}
timeline:
  - {at_s: 0, feed: {PE-white: 100}}
  - {wire_fault: stuck_switch, device: stage}
expect:
  - {error: "stage ... ALARM:8 (pull off failed)"}
