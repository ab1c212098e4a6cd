version: 1
name: belt-speed
question: How do the purity and the yield of the PET bin depend on the belt's speed, its loading and the latency?
scenario: conveyor-steady
retrain: false
factors:
  speed: {key: settings.speed_m_s, label: Belt speed (m/s), values: [1, 2, 3, 4]}
  gap: {key: world.belt.gap_mm, label: Mean gap between items (mm), values: [60, 150, 400]}
  latency: {key: settings.decision_latency_ms, label: Time to decide (ms), values: [10, 100, 200]}
metrics: [yield, purity]
