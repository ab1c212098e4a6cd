# The melt station's drivers with another line and another register map, still on the twin's emulators.
# hil run melt-smoke --bench examples/melt-bench.yaml
version: 1
base: wire
devices:
  melt:
    controllers:
      framing: tcp
      zone_units: [11, 12, 13, 14]
      pressure_unit: 20
      zone_registers:  # integers with one implied decimal, in place of the floats
        value: {address: 1, scale: 0.1}
        witness: null
        set_point: {address: 2, scale: 0.1}
    screw:
      framing: rtu
      baud: 19200
      echoes: true
      rpm_per_hz: 2.5
