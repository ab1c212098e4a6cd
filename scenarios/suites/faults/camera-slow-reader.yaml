version: 1
name: camera-slow-reader
description: >-
  Decisions take ten frames each (OpenCV 13145). Old frames are skipped, and never judged as new ones.
bench: wire
station: conveyor
duration_s: 5
teach: {pet_items: 5, other_items: 5}
settings: {speed_m_s: 1.5, decision_latency_ms: 330}
timeline:
  - {at_s: 0, feed: 16}
expect:
  - {event: frames_unread}
  - {metric: undecided_ejected, max: 0}
  - {metric: safety.left_on, max: 0}
