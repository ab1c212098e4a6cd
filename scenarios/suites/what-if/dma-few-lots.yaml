version: 1
name: dma-few-lots
description: Four grades are taught. Sixteen good lots arrive, and eight that hold a grade of another group.
station: dma
duration_s: 80000
teach:
  grades: [PP-homo, LDPE-film, ABS-general, PS-general]
settings: {pellets: 3}
timeline:
  - {at_s: 0, draw: good, count: 16}
  - {at_s: 0, deliver: PP-homo, holds: LDPE-film, count: 4}
  - {at_s: 0, deliver: ABS-general, holds: PS-general, count: 4}
expect:
  - {metric: lots.good_held, max: 0.2, min_count: 16}
  - {metric: lots.bad_held, min: 0.85, min_count: 8}
