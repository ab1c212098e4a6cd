version: 1
name: granulate-looks
description: Blends of granulates that look different, that share a colour, that are natural and that are black.
station: granulate
duration_s: 480
teach:
  samples: [PE-white, PP-white, ABS-white, PE-red, PP-red, PE-natural, PP-natural, PS-clear, ABS-black, PP-black]
  scans: 32
  lots: 4
timeline:
  - {at_s: 0, draw: looks, count: 80, every_s: 6}
score: [looks]
expect:
  - {metric: looks.other_error, max: 0.15}
  - {metric: looks.same_colour_error, max: 0.15}
  - {metric: looks.natural_error, max: 0.15}
