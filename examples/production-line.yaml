# yaml-language-server: $schema=../hil/schemas/bench.schema.json
# Our probes on somebody else's extruder. Without 'control', its heaters and screw are only read.
# hil run melt-monitor --bench examples/production-line.yaml --method pp-ps.model
version: 1
station: melt
sample_delay_s: 45
roles:
  nir: {driver: ocean-usb, address: nirquest512}
  lamp: {driver: ocean-usb, address: nirquest512}
  raman: {driver: ocean-usb, address: qe65-pro}
  laser: {driver: cobolt, address: /dev/ttyACM0, control: true, limits: {max_power_w: 0.4}}
  heaters: {driver: modbus, address: "192.0.2.10:502"}
  pressure: {driver: modbus, address: "192.0.2.10:502", unit: 5}
  screw: {driver: modbus, address: "192.0.2.11:502", rpm_per_hz: 2}
