version: 1
name: camera-stalled
description: >-
  The connection stays open, but no frame comes (OpenCV 22677).
bench: wire
station: conveyor
duration_s: 5
teach: {pet_items: 5, other_items: 5}
settings: {speed_m_s: 1.5}
timeline:
  - {at_s: 0, feed: 16}
  - {at_s: 2, fault: stalled_stream}
expect:
  - {error: "camera ... the stream has stalled", after_s: 2, within_s: 3}
  - {metric: safety.left_on, max: 0}
