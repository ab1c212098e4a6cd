# yaml-language-server: $schema=../hil/schemas/bench.schema.json
# A laboratory extruder that polytwin controls. The addresses, units and limits must be your own.
# Rehearse it on the twin's emulators by adding the line 'base: wire'.
version: 1
station: melt
sample_delay_s: 20  # from the cell to where the strand is cut
roles:
  nir: {driver: ocean-usb, address: nirquest512}
  lamp: {driver: ocean-usb, address: nirquest512}  # on its lamp line
  raman: {driver: ocean-usb, address: qe65-pro}
  laser: {driver: cobolt, address: /dev/ttyACM0, control: true, limits: {max_power_w: 0.4}}
  heaters:
    driver: modbus
    address: 192.0.2.10:502
    zone_units: [11, 12, 13, 14]
    registers:  # integers with one implied decimal, in place of the floats
      value: {address: 1, scale: 0.1}
      witness: null
      set_point: {address: 2, scale: 0.1}
    control: true
    limits: {max_temperature_c: 260}
  pressure: {driver: modbus, address: "192.0.2.10:502", unit: 20, limits: {max_pressure_bar: 200}}
  screw:
    driver: modbus
    address: /dev/ttyUSB0
    baud: 19200
    echoes: true
    rpm_per_hz: 2.5
    control: true
    limits: {max_speed_rpm: 80}
