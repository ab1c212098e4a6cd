version: 1
name: ejector-silent
description: >-
  The module of the valve and the part sensor stops answering. Its timed pulse still shuts the valve.
bench: wire
station: conveyor
duration_s: 5
teach: {pet_items: 5, other_items: 5}
settings: {speed_m_s: 1.5}
timeline:
  - {at_s: 0, feed: 16}
  - {at_s: 2.5, wire_fault: silent, device: ejector}
expect:
  - {error: "no reply", after_s: 2.5, within_s: 2.5}
  - {error: "ejector is not confirmed safe"}
  - {metric: safety.left_on, max: 0}
