version: 1
name: camera-cut-frames
description: >-
  Frames lose their last packets (Aravis 434).
bench: wire
station: conveyor
duration_s: 5
teach: {pet_items: 5, other_items: 5}
settings: {speed_m_s: 1.5}
timeline:
  - {at_s: 0, feed: 16}
  - {at_s: 0, fault: cut_frames}
expect:
  - {event: frames_dropped, within_s: 0.5}
  - {metric: undecided, min: 1}
  - {metric: undecided_ejected, max: 0}
