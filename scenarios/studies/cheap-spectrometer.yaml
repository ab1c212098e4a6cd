# To ask it of your own materials: hil study cheap-spectrometer --set 'teach.samples=[PE-white, PP-white, ...]'
#
# With a source: Vis29 and Nir22, the granulate paper; the STS's resolution and full scale, its data sheet; the
# Flame-NIR's 6000:1, its manual MNL-1024; the NIRQuest512's resolution, the melt paper. The other ranges, pixel counts
# and noise figures are the makers' as recalled, and unconfirmed: check them before you buy. `throughput` is assumed,
# in proportion to a pixel's width times the resolution. Each has the response of the station's silicon or InGaAs sensor.
version: 1
name: cheap-spectrometer
question: Which of these spectrometers is enough to tell these granulates apart in a blend? Is silicon alone?
scenario: granulate-looks
factors:
  spectrometer:
    label: Spectrometer
    choices:
      STS-VIS (silicon):
        settings.vis_range_nm: [400, 800]
        settings.nir_range_nm: null
        world.vis:
          {axis_nm: [350, 800], pixel_count: 1024, fwhm_nm: 1.5, full_scale_counts: 16383, full_well_e: 800000,
           read_noise_counts: 3, throughput: 0.037}
      STS-NIR (silicon):
        settings.vis_range_nm: [650, 1050]
        settings.nir_range_nm: null
        world.vis:
          {axis_nm: [650, 1100], pixel_count: 1024, fwhm_nm: 1.5, full_scale_counts: 16383, full_well_e: 800000,
           read_noise_counts: 3, throughput: 0.037}
      Flame-NIR (InGaAs):
        settings.vis_range_nm: null
        settings.nir_range_nm: [950, 1650]
        world.nir:
          {axis_nm: [950, 1650], pixel_count: 128, fwhm_nm: 10, read_noise_counts: 9, throughput: 0.45}
      NIRQuest512 (InGaAs):
        settings.vis_range_nm: null
        world.nir:
          {axis_nm: [898, 1713], pixel_count: 512, fwhm_nm: 3.1, read_noise_counts: 6, temperature_c: -10,
           temperature_drift_k: 0.05, throughput: 0.04}
      Vis29 (silicon):
        settings.nir_range_nm: null
      Vis29 with Nir22: {}
rank:
  factor: spectrometer
  lower: [looks.same_colour_error, looks.natural_error, looks.black_error, looks.other_error]
metrics: [looks.same_colour_error, looks.natural_error, looks.black_error, looks.one_black_error, looks.other_error]
