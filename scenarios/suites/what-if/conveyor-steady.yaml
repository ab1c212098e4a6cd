version: 1
name: conveyor-steady
description: A quarter of a minute of bottles at one speed.
station: conveyor
duration_s: 15
teach: {pet_items: 10, other_items: 10}
settings: {speed_m_s: 2}
timeline:
  - {at_s: 0, feed: 1000}
expect:
  - {metric: purity, min: 0.75, min_count: 5}
  - {metric: yield, min: 0.6, min_count: 5}
