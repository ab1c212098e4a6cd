# yaml-language-server: $schema=../hil/schemas/scenario.schema.json
version: 1
name: two-hoppers
description: Two granulate stations in one plant. A wrong material reaches only the second.
duration_s: 120
stations:
  left:
    station: granulate
    teach: {samples: [PE-white, PE-red]}
    timeline:
      - {at_s: 0, feed: {PE-white: 70, PE-red: 30}}
  right:
    station: granulate
    teach: {samples: [PC-blue, PC-clear]}
    timeline:
      - {at_s: 0, feed: {PC-blue: 100}}
      - {at_s: 60, feed: {PS-blue: 100}}
expect:
  - {metric: left.share_error_pct, max: 5}
  - {event: left.foreign, absent: true}
  - {event: right.foreign, after_s: 60, within_s: 15}
