# yaml-language-server: $schema=../hil/schemas/scenario.schema.json
version: 1
name: pure-feeds
description: Can the station tell our own grey PP from two other greys?
station: granulate
duration_s: 600
world:
  materials: materials.yaml
teach:
  samples: [PP-housing-grey, PC-light-grey, PET-grey]
timeline:
  - {at_s: 0, draw: pure, count: 30, every_s: 20}
expect:
  - {metric: major_error, max: 0.02, min_count: 30}
