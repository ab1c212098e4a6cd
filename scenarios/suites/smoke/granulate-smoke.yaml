version: 1
name: granulate-smoke
description: >-
  A short shift on six granulates: pure feeds, blends, a change of hopper, a foreign material and a dead lamp.
station: granulate
duration_s: 1500
teach:
  samples: [PE-white, PE-red, PS-yellow, PC-blue, PC-clear, PC-light-grey]
  scans: 40
  lots: 4
settings:
  reference_every_s: 1800
timeline:
  - {at_s: 0, draw: pure, count: 6, every_s: 30}
  - {at_s: 180, draw: blends, count: 10, every_s: 50}
  - {at_s: 680, feed: {PC-blue: 100}}
  - {at_s: 720, change_to: PS-yellow}
  - {at_s: 1320, feed: {PP-white: 100}}
  - {at_s: 1380, feed: {PE-white: 100}}
  - {at_s: 1440, fault: lamp_out}
  - {at_s: 1460, fault: mended}
score: [changeover, foreign]
expect:
  - {metric: major_error, max: 0.02, min_count: 15}
  - {metric: error, max: 0.1, min_count: 15}
  - {metric: share_error_pct, max: 3, min_count: 15}
  - {metric: changes.clean_too_early, max: 0}
  - {metric: changes.clean_in_time, min: 1}
  - {metric: foreign.unknown_rejected, min: 1}
  - {event: foreign, within_s: 1320, absent: true}
  - {event: flagged, after_s: 1440, within_s: 5}
