version: 1
name: granulate-changeover
description: >-
  The hopper is changed between random granulates, and the station says when the old one has faded. Then steady
  residues of 0, 0.5, 1 and 5 % show how many scans it needs to find them. All are physical mixtures of fresh lots.
station: granulate
duration_s: 118600
teach: {count: 25, scans: 50, lots: 5}
timeline:
  # More than 100 are drawn, so that 100 are left when the station has refused those that it cannot watch.
  - {at_s: 0, draw: changes, count: 151, every_s: 600}
  - {at_s: 90600, draw: residues, count: 140, every_s: 200}
score: [changeover]
expect:
  - {metric: changes.clean_too_early, max: 0.02, min_count: 100}
  - {metric: changes.clean_in_time, min: 0.95, min_count: 100}
  - {metric: changes.refused, max: 0.33}
