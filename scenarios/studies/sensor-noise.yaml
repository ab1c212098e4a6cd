version: 1
name: sensor-noise
question: At what noise does each station fail its checks, with the paper's method and with the default?
design: search
factors:
  station:
    choices:
      granulate: {scenario: granulate-blends}
      melt: {scenario: melt-blends}
      # The paper's method finds under half of the PET without any added noise, so both are held to less here.
      conveyor: {scenario: conveyor-steady, expect.1.min: 0.2}
      dma: {scenario: dma-few-lots}
  method:
    choices:
      paper: {method: paper, retrain: false}
      default: {method: default, retrain: true}
  noise:
    key: world.noise_scale
    label: Sensor noise (times the twin's own)
    range: [1, 1000]
    log: true
metrics: [error, rmsep_wt_pct, purity, yield, lots.good_held, lots.bad_held]
