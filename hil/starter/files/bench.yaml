# yaml-language-server: $schema=schemas/bench.schema.json
# One real spectrometer, and a lamp that you switch by hand. You are prompted for the lamp, the white reference
# and each sample. Edit the entry of nir, and then try it: hil doctor --bench bench.yaml
version: 1
station: granulate
# base: wire  # with this line, the twin stands in for the spectrometer and for you
roles:
  nir: {driver: ocean-usb, address: nirquest512}
  # For a spectrometer of visible light, make nir absent, and give vis one of these:
  #   {driver: obp, address: /dev/ttyUSB0, model: sts}
  #   {driver: obp, address: "192.168.254.254:57357", model: hdx}
  vis: absent
  lamp: manual
  stage: manual
