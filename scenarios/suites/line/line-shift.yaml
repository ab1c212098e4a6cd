version: 1
name: line-shift
description: >-
  Eight hours of compounding PP with PS, with two changes of grade. One lot is mislabelled, one from an earlier shift
  has red pellets in it, and the melt's NIR window slowly fouls. The shift is then repeated without each station.
duration_s: 28800
stations:
  inwards:
    station: dma
    teach: {grades: [PP-impact, PP-fibre, PS-general, PS-easy-flow], lots: 5, pellets: 3}
    settings: {pellets: 3}
  hopper:
    station: granulate
    teach: {samples: [PP-EP548R, PP-HP741T, PS-158K, PS-PG33, PE-red], scans: 24, lots: 4}
    settings: {scan_s: 20, reference_every_s: 3600}
  die:
    station: melt
    teach: {blend: [PP-EP548R, PS-158K]}
    settings: {settle_s: 700}
    world:
      extruder: {hopper_kg: 0.1}
    timeline:
      - {at_s: 23400, fault: window_fouling, device: nir}
line:
  dma_grades: {PP-EP548R: PP-impact, PP-HP741T: PP-fibre, PP-7033N: PP-random, PS-158K: PS-general, PS-PG33: PS-easy-flow}
  orders:
    - {at_s: 0, feed: {PP-EP548R: 70, PS-158K: 30}}
    - {at_s: 10800, feed: {PP-HP741T: 70, PS-158K: 30}}
    - {at_s: 19800, feed: {PP-HP741T: 70, PS-PG33: 30}}
  lots:
    - {lot: L1, label: PP-EP548R, kg: 2.5}
    - {lot: L2, label: PP-EP548R, kg: 2, contaminant: PE-red, contamination_pct: 15}
    - {lot: L3, label: PP-EP548R, kg: 4}
    - {lot: L4, label: PS-158K, kg: 6}
    - {lot: L5, label: PP-HP741T, kg: 3, at_s: 600}
    - {lot: L6, label: PP-HP741T, kg: 3, at_s: 3600, holds: PP-7033N}
    - {lot: L7, label: PP-HP741T, kg: 9, at_s: 7200}
    - {lot: L8, label: PS-PG33, kg: 4, at_s: 10000}
expect:
  - {metric: line.caught, min: 1, min_count: 5}
  - {metric: line.scrap_kg, max: 3}
  - {metric: line.off_spec_kg, max: 0.25}
  - {metric: line.good_lots_held, max: 0}
  - {metric: line.mass_error_kg, max: 1e-9}
