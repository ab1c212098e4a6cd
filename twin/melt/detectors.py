"""The paper's two spectrometers.

Resolution and the number of points in its ranges are the paper's. The rest is assumed unless marked.
"""

from twin.physics.detector import Detector

NIRQUEST512 = Detector(
    wavelength_coefficients=(898.0, 1.6112, -3e-5),  # 898-1713 nm, with 125 points in 1100-1300 nm
    pixel_count=512,
    fwhm_nm=3.1,
    response=((880, 0.1), (950, 0.35), (1000, 0.45), (1200, 0.55), (1400, 0.55), (1600, 0.5), (1730, 0.15)),
    full_well_e=190e6,  # as recalled for a Hamamatsu G9204 at low gain; unconfirmed
    read_noise_counts=6.0,
    dark_current_e_s=6.2e6,
    dark_doubling_k=8.0,
    offset_counts=1800.0,
    stray_light=2e-3,
    nonlinearity=(1.0, -3e-7),
    pixel_gain_spread=0.02,
    pixel_dark_spread=0.15,
    odd_pixel_gain=1.01,
    odd_pixel_offset_counts=40.0,
    max_integration_s=120.0,
)  # fmt: skip

QE65_PRO = Detector(
    wavelength_coefficients=(790.0, 0.1453, -6e-6),  # 790-935 nm, with 532 points in 600-1600 /cm
    pixel_count=1044,
    fwhm_nm=0.3,  # 4 /cm
    response=((785, 0.0), (795, 0.0), (800, 0.55), (830, 0.52), (860, 0.47), (900, 0.38), (940, 0.27)),
    full_well_e=1e6,  # a Hamamatsu S7031, binned
    read_noise_counts=3.0,
    dark_current_e_s=3600.0,  # 200 at 0 degrees Celsius
    dark_doubling_k=6.0,
    offset_counts=1500.0,
    stray_light=1e-3,
    # Published for a real QE65 Pro.
    nonlinearity=(
        0.979327, 9.93456e-7, -3.35775e-12, -1.13105e-15, 5.96016e-20, -1.56176e-24, 2.02372e-29, -1.03672e-34,
    ),
    pixel_gain_spread=0.005,
    pixel_dark_spread=0.1,
    min_integration_s=0.008,
    max_integration_s=900.0,
    cosmic_rays_s=0.03,
)  # fmt: skip
