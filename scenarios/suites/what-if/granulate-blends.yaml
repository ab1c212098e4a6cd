version: 1
name: granulate-blends
description: Forty-five short feeds of blends of four granulates, two of them white.
station: granulate
duration_s: 450
teach:
  samples: [PE-white, PS-white, PC-clear, PE-red]
  scans: 32
  lots: 4
settings:
  paper: {mixtures: 60}
timeline:
  - {at_s: 0, draw: blends, count: 45, every_s: 10}
expect:
  - {metric: error, max: 0.4, min_count: 40}
  - {metric: major_error, max: 0.3, min_count: 40}
  - {metric: flagged, max: 0.05}
