version: 1
name: granulate-foreign
description: >-
  Fresh lots of taught granulates and their blends must pass. Thirty untaught ones, many of them close to a taught
  one, and feeds of three taught ones must raise the alarm.
station: granulate
duration_s: 28400
teach: {count: 25, scans: 50, lots: 5}
timeline:
  - {at_s: 0, draw: pure, count: 200, every_s: 40}
  - {at_s: 8000, draw: blends, count: 210, every_s: 40}  # at least 10 % of each
  - {at_s: 16400, draw: unknown, count: 150, every_s: 40}
  - {at_s: 22400, draw: triples, count: 150, every_s: 40}  # at least 20 % of each
score: [foreign]
expect:
  - {metric: foreign.rejected, min: 0.95, min_count: 150}
  - {metric: foreign.false_alarms, max: 0.02, min_count: 300}
