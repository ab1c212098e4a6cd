# What materials are made of. A band is [centre in nm, full width at half height in nm, height].
#
# Sources
#   Zhang, Qiu, Li, Zhao and Liu, Appl. Opt. 59, 2337 (2020), and Segelstein (1981) for water, both through
#     refractiveindex.info (M. Polyanskiy, CC0)
#   Kokaly et al. 2017, USGS Spectral Library Version 7, doi:10.3133/ds1035
#   Sutliff et al., NIST, doi:10.18434/mds2-3022
#   Plastic Scanner project (Q. Rijke, J. de Vos, H. van Hoorn), for band positions only

# Heights are absorption coefficients in 1/cm (natural logarithm), and bands are 15 % Lorentzian.
# Refractive indices are Zhang's at 1200 nm for PS, PC, PMMA, PET and PVC. The other indices, and every
# density, yellowing and haze, are assumed.
polymers:
  PE:
    source: >-
      Fitted to K/S of USGS GDS384; the strength of the 1215 nm band, 1.9 /cm, is assumed.
    refractive_index: 1.51
    density_g_cm3: 0.95
    floor_per_cm: 0.021
    yellowing_per_cm: 0.05
    haze_per_cm: 4
    bands: [
      [932, 27, 0.0853], [1047, 53, 0.0324], [1171, 25, 0.218], [1185, 14, 0.114], [1214, 35, 1.58],
      [1248, 110, 0.174], [1392, 17, 0.539], [1412, 110, 0.0918], [1420, 54, 1.05], [1458, 76, 0.48],
      [1538, 54, 0.303], [1643, 110, 0.205], [1714, 52, 1.94], [1730, 27, 11.7], [1764, 20, 5.46],
      [1812, 110, 6.27], [1922, 91, 3.22], [2010, 110, 4.38]]
  PP:
    source: >-
      Fitted to K/S of NIST powder S0084, which has the PP bands; 1.7 /cm near 1200 nm is assumed.
    refractive_index: 1.49
    density_g_cm3: 0.905
    floor_per_cm: 0.02
    yellowing_per_cm: 0.05
    haze_per_cm: 2.5
    bands: [
      [919, 37, 0.114], [1026, 110, 0.1], [1154, 14, 0.241], [1188, 32, 0.889], [1215, 32, 0.938],
      [1215, 110, 0.52], [1320, 59, 0.107], [1364, 14, 0.305], [1379, 42, 0.341], [1391, 31, 0.678],
      [1419, 64, 1.11], [1480, 80, 0.605], [1560, 70, 0.181], [1633, 77, 0.373], [1692, 101, 0.56],
      [1702, 25, 4.59], [1729, 29, 5.41], [1763, 42, 3.24], [1816, 72, 3.36], [1898, 92, 2.27],
      [1985, 92, 2.46]]
  PS:
    source: >-
      Fitted to k of Zhang et al. 2020 over 1060-2000 nm. The two bands below 1000 nm follow USGS
      GDS345.
    refractive_index: 1.568
    density_g_cm3: 1.05
    floor_per_cm: 0.109
    yellowing_per_cm: 0.15
    haze_per_cm: 0
    bands: [
      [875, 22, 0.09], [925, 35, 0.04], [1117, 14, 0.0368], [1145, 22, 1.26], [1206, 48, 0.368],
      [1345, 46, 0.0557], [1386, 34, 0.232], [1419, 39, 0.319], [1469, 73, 0.232], [1639, 28, 1.62],
      [1683, 30, 12.1], [1720, 33, 2.89], [1760, 21, 1.62], [1796, 91, 1.77], [1860, 28, 0.441],
      [1900, 110, 1.1], [2000, 103, 0.831]]
  ABS:
    source: >-
      Strengths assumed: 55 % of PS, plus aliphatic bands placed by Plastic Scanner spectra.
    refractive_index: 1.55
    density_g_cm3: 1.05
    floor_per_cm: 0.1
    yellowing_per_cm: 2.5
    haze_per_cm: 25
    bands: [
      [875, 22, 0.0495], [912, 35, 0.03], [925, 35, 0.022], [1117, 14, 0.0202], [1145, 22, 0.693],
      [1195, 45, 0.38], [1206, 48, 0.202], [1345, 46, 0.0306], [1386, 34, 0.128], [1411, 60, 0.35],
      [1419, 39, 0.175], [1464, 60, 0.12], [1469, 73, 0.128], [1639, 28, 0.891], [1683, 30, 6.66],
      [1690, 35, 1.6], [1715, 40, 2.2], [1720, 33, 1.59], [1749, 35, 1.7], [1760, 21, 0.891],
      [1796, 91, 0.974], [1820, 110, 0.9], [1860, 28, 0.243], [1900, 110, 0.605], [1955, 90, 1.6],
      [2000, 103, 0.457]]
  PC:
    source: >-
      Fitted to k of Zhang et al. 2020 over 1060-2000 nm. The two bands below 1000 nm are assumed.
    refractive_index: 1.567
    density_g_cm3: 1.2
    floor_per_cm: 0.038
    yellowing_per_cm: 0.3
    haze_per_cm: 0
    bands: [
      [870, 22, 0.05], [908, 30, 0.035], [1137, 28, 0.633], [1183, 32, 0.411], [1354, 74, 0.0677],
      [1379, 42, 0.387], [1406, 14, 0.159], [1429, 70, 0.346], [1520, 110, 0.0714], [1650, 58, 1.4],
      [1668, 26, 6.67], [1695, 21, 4.19], [1730, 35, 2.37], [1768, 19, 0.91], [1829, 110, 1.04],
      [1901, 27, 1.35], [1971, 110, 0.9]]
  PMMA:
    source: >-
      Fitted to k of Zhang et al. 2020 over 1060-2000 nm. The two bands below 1060 nm are assumed.
    refractive_index: 1.479
    density_g_cm3: 1.19
    floor_per_cm: 0.066
    yellowing_per_cm: 0.03
    haze_per_cm: 0
    bands: [
      [898, 35, 0.06], [1000, 60, 0.03], [1134, 14, 0.0487], [1172, 58, 0.776], [1345, 15, 0.327],
      [1371, 44, 0.909], [1392, 14, 0.181], [1423, 53, 0.829], [1465, 110, 0.184], [1590, 110, 0.11],
      [1676, 28, 3.6], [1696, 110, 1.28], [1719, 63, 3.4], [1784, 41, 1.2], [1845, 110, 1.09],
      [1907, 24, 2.97], [1950, 110, 1.96]]
  PET:
    source: >-
      Fitted to k of Zhang et al. 2020 over 1060-2000 nm. The three bands below 1060 nm follow USGS
      GDS380.
    refractive_index: 1.546
    density_g_cm3: 1.37
    floor_per_cm: 0.117
    yellowing_per_cm: 0.6
    haze_per_cm: 0
    bands: [
      [863, 20, 0.035], [903, 35, 0.025], [1018, 50, 0.02], [1129, 21, 0.459], [1177, 48, 0.379],
      [1361, 17, 0.139], [1408, 80, 0.663], [1490, 73, 0.097], [1567, 21, 0.0378], [1660, 25, 6.07],
      [1703, 95, 2.93], [1730, 15, 0.527], [1812, 110, 1.1], [1906, 21, 2.01], [1945, 110, 1.69]]
  PBT:
    source: >-
      ALL BANDS ASSUMED, as no NIR data was found: 84 % of PET, plus two more CH2 groups.
    refractive_index: 1.55
    density_g_cm3: 1.31
    floor_per_cm: 0.1
    yellowing_per_cm: 0.8
    haze_per_cm: 30
    bands: [
      [863, 20, 0.0294], [903, 35, 0.021], [920, 30, 0.02], [1018, 50, 0.0168], [1129, 21, 0.386],
      [1177, 48, 0.318], [1200, 42, 0.3], [1361, 17, 0.117], [1395, 25, 0.12], [1408, 80, 0.557],
      [1420, 55, 0.22], [1490, 73, 0.0815], [1567, 21, 0.0318], [1660, 25, 5.1], [1703, 95, 2.46],
      [1718, 30, 2.2], [1730, 15, 0.443], [1755, 30, 1.1], [1812, 110, 0.924], [1906, 21, 1.69],
      [1945, 110, 1.42]]
  PA:
    source: >-
      Fitted to K/S of USGS GDS432 and GDS433; the strength of the 1202 nm band, 1.2 /cm, is assumed.
    refractive_index: 1.53
    density_g_cm3: 1.14
    floor_per_cm: 0.056
    yellowing_per_cm: 0.8
    haze_per_cm: 8
    bands: [
      [924, 29, 0.0391], [1047, 50, 0.0336], [1158, 14, 0.0349], [1203, 42, 1.01], [1386, 23, 0.331],
      [1419, 48, 0.561], [1486, 41, 0.453], [1515, 31, 1.1], [1537, 25, 1.97], [1572, 24, 0.912],
      [1603, 30, 0.792], [1698, 31, 0.435], [1715, 26, 11], [1750, 37, 8.51], [1802, 95, 2.9],
      [1966, 110, 6.06]]
  PVC:
    source: >-
      Fitted to k of Zhang et al. 2020 over 1060-2000 nm. The two bands below 1060 nm follow USGS
      GDS338.
    refractive_index: 1.529
    density_g_cm3: 1.39
    floor_per_cm: 0.068
    yellowing_per_cm: 0.5
    haze_per_cm: 0
    bands: [
      [917, 40, 0.028], [1032, 60, 0.025], [1171, 28, 0.31], [1197, 42, 0.69], [1382, 16, 0.211],
      [1398, 14, 0.136], [1419, 58, 0.62], [1500, 71, 0.0782], [1549, 81, 0.0234], [1640, 110, 0.0234],
      [1713, 22, 6.25], [1746, 73, 4.38], [1830, 79, 1.69], [1907, 91, 0.99], [1993, 110, 0.895]]

# Pigments and fillers. Heights are absorption in 1/cm for 1 % by mass, and bands are Gaussian. Each shape
# is fitted to K/S of the USGS sample named. Every absolute strength, scattering and density is assumed.
pigments:
  titanium-white:
    source: Assumed. Rutile absorbs below 410 nm.
    density_g_cm3: 4.1
    scattering_per_cm: 60
    scattering_exponent: 1.5
    bands: [[330, 62, 800]]
  hansa-yellow:
    source: USGS GDS785
    density_g_cm3: 1.5
    scattering_per_cm: 2
    bands: [
      [373, 120, 281], [451, 56, 203], [481, 29, 130]]
  cadmium-orange:
    source: USGS GDS786
    density_g_cm3: 4.8
    scattering_per_cm: 12
    bands: [
      [402, 135, 117], [483, 64, 72.6], [524, 32, 51.4]]
  cadmium-red:
    source: USGS GDS778
    density_g_cm3: 5
    scattering_per_cm: 12
    bands: [
      [417, 160, 119], [524, 84, 79.3], [578, 37, 59.9], [598, 319, 0.0451]]
  cobalt-blue:
    source: USGS GDS790
    density_g_cm3: 4.2
    scattering_per_cm: 3
    bands: [
      [363, 78, 1.59], [522, 176, 0.83], [565, 54, 16.3], [616, 60, 22.1], [1230, 186, 3.77],
      [1410, 257, 12.1], [1560, 400, 0.61]]
  iron-oxide-red:
    source: USGS GDS782
    density_g_cm3: 5
    scattering_per_cm: 20
    bands: [
      [360, 211, 260], [505, 106, 170], [549, 43, 71], [647, 94, 11.5], [850, 255, 8.18]]
  chromium-green:
    source: USGS GDS795
    density_g_cm3: 5.2
    scattering_per_cm: 20
    bands: [
      [374, 36, 96], [465, 72, 61.8], [609, 82, 32.3], [692, 73, 7.2]]
  phthalo-blue:
    source: USGS GDS799
    density_g_cm3: 1.6
    scattering_per_cm: 0
    bands: [
      [330, 118, 317], [551, 40, 639], [590, 111, 311], [690, 123, 289], [750, 306, 6], [1101, 77, 2.74]]
  ultramarine:
    source: USGS GDS791
    density_g_cm3: 2.35
    scattering_per_cm: 1
    bands: [
      [341, 116, 3.38], [558, 75, 32.2], [621, 103, 50.7], [718, 342, 1.43]]
  ochre:
    source: USGS GDS794
    density_g_cm3: 4
    scattering_per_cm: 10
    bands: [
      [375, 104, 139], [479, 92, 42.2], [623, 154, 3.49], [930, 289, 2.15]]

fillers:
  carbon-black:
    source: Assumed. 5 m2/g at 550 nm, falling as 1 / wavelength.
    density_g_cm3: 1.8
    grey_absorption_per_cm: 500
    scattering_per_cm: 25
  talc:
    source: Assumed. The sharp OH overtone at 1392 nm, and a trace of iron.
    density_g_cm3: 2.75
    grey_absorption_per_cm: 0.02
    scattering_per_cm: 0.7
    scattering_exponent: 0.5
    bands: [[1392, 12, 0.12]]
  chalk:
    source: Assumed.
    density_g_cm3: 2.7
    grey_absorption_per_cm: 0.004
    scattering_per_cm: 1.5
    scattering_exponent: 0.8
  glass-fibre:
    source: Assumed. The broad band is ferrous iron in E-glass.
    density_g_cm3: 2.55
    scattering_per_cm: 0.35
    scattering_exponent: 0.2
    bands: [[1050, 500, 0.006]]

water:
  source: Fitted to k of liquid water (Segelstein 1981). Sorbed water is assumed to be alike.
  density_g_cm3: 1.0
  bands: [
    [862, 44, 0.0003], [975, 84, 0.0051], [1195, 125, 0.0127], [1420, 200, 0.0344], [1455, 92, 0.318],
    [1559, 200, 0.0931], [1795, 173, 0.097], [1925, 72, 1.07], [1993, 137, 0.83]]
