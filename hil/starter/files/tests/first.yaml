# yaml-language-server: $schema=../schemas/scenario.schema.json
# On the twin:  hil run tests/first.yaml
# On your rig:  hil run tests/first.yaml --bench bench.yaml
version: 1
name: first
description: Can three polymers be told apart?
station: granulate
duration_s: 90
teach:
  samples: [PE-white, PS-yellow, PC-blue]  # hil list names the others
  scans: 30
  lots: 3
timeline:
  - {at_s: 0, feed: {PE-white: 100}}
  - {at_s: 30, feed: {PS-yellow: 100}}
  - {at_s: 60, feed: {PC-blue: 100}}
expect:
  - {metric: major_error, max: 0.1, min_count: 3}
  - {event: flagged, absent: true}
