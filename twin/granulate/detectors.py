"""The paper's two spectrometers.

Pixels, range, resolution and a signal-to-noise ratio above 5000 are the paper's. The rest is assumed.
"""

from twin.physics.detector import Detector

VIS29 = Detector(
    wavelength_coefficients=(148.0, 2.0335, -1e-4),  # 148-1161 nm
    pixel_count=512,
    fwhm_nm=9.0,
    response=(
        (300, 0.0), (350, 0.2), (400, 0.45), (500, 0.6), (600, 0.55), (700, 0.42),
        (800, 0.3), (900, 0.18), (1000, 0.075), (1050, 0.03), (1100, 0.008), (1170, 0.0),
    ),
    full_well_e=40e6,  # a shot-limited ratio of 5000 needs 25 million
    read_noise_counts=4.0,
    dark_current_e_s=3e5,
    dark_doubling_k=6.0,
    offset_counts=1000.0,
    stray_light=1e-3,
    nonlinearity=(1.0, -2.5e-7),
    pixel_gain_spread=0.01,
    pixel_dark_spread=0.1,
)  # fmt: skip

NIR22 = Detector(
    wavelength_coefficients=(877.0, 8.198, -1e-3),  # 877-1902 nm
    pixel_count=128,
    fwhm_nm=15.0,
    response=(
        (850, 0.03), (900, 0.15), (950, 0.35), (1000, 0.45), (1200, 0.55), (1400, 0.55),
        (1600, 0.5), (1670, 0.42), (1700, 0.25), (1730, 0.05), (1780, 0.005), (1950, 0.0),
    ),
    full_well_e=190e6,  # as recalled for a Hamamatsu G9204 at low gain; unconfirmed
    read_noise_counts=9.0,  # gives the 6000:1 of the Flame-NIR, a close relative
    dark_current_e_s=6.2e6,  # 1 pA; unconfirmed
    dark_doubling_k=8.0,
    offset_counts=2300.0,
    stray_light=2e-3,
    nonlinearity=(1.0, -3e-7),
    pixel_gain_spread=0.02,
    pixel_dark_spread=0.15,
    odd_pixel_gain=1.01,  # InGaAs arrays read odd and even pixels through separate video lines
    odd_pixel_offset_counts=40.0,
)  # fmt: skip
