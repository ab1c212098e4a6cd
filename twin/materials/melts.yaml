# The polymers as melts. A Raman band is [centre in 1/cm, full width at half height in 1/cm, relative height].
#
# Sources of the Raman bands
#   PP and PS: positions in the melt from Table 3 of the melt paper. The bands that it does not list, and all
#     heights, follow the solids in Wasatch Photonics' 785 nm sample spectra and SLoPP.
#   PE: assumed, as the solid's amorphous bands.
#   The others: the solids in SLoPP (Munno, De Frond, O'Donnell and Rochman) and RamanMP (Nava, Frezzotti and
#     Leoni 2021), broadened.
# Every width and raman_strength is assumed. So are the other constants, which are typical of the trade.
polymers:
  PE:
    {density_g_cm3: 0.75, solid_below_c: 130, flow_test: [190, 2.16], usual_mfi_g_10min: 4, flow_energy_kj_mol: 35,
     raman_strength: 1.2,
     raman_bands: [[865, 70, 0.15], [1080, 42, 0.38], [1303, 24, 0.72], [1365, 30, 0.08], [1442, 30, 1]]}
  PP:
    {density_g_cm3: 0.74, solid_below_c: 165, flow_test: [230, 2.16], usual_mfi_g_10min: 12, flow_energy_kj_mol: 42,
     comonomer_pct: 10, raman_strength: 1,
     raman_bands: [[812, 24, 0.2], [832, 30, 0.45], [895, 26, 0.08], [967, 24, 0.25], [997, 26, 0.06],
                   [1037, 30, 0.11], [1100, 30, 0.08], [1150, 24, 0.42], [1217, 30, 0.08], [1324, 30, 0.52],
                   [1355, 24, 0.24], [1435, 24, 0.25], [1454, 24, 1]]}
  PS:
    {density_g_cm3: 0.96, solid_below_c: 130, flow_test: [200, 5], usual_mfi_g_10min: 6, flow_energy_kj_mol: 105,
     comonomer_pct: 3, raman_strength: 4.5,
     raman_bands: [[619, 9, 0.14], [755, 22, 0.04], [789, 22, 0.08], [998, 7, 1], [1028, 11, 0.24], [1154, 12, 0.1],
                   [1185, 22, 0.14], [1325, 40, 0.03], [1447, 22, 0.06], [1581, 11, 0.08], [1599, 12, 0.23]]}
  ABS:
    {density_g_cm3: 0.96, solid_below_c: 150, flow_test: [220, 10], usual_mfi_g_10min: 20, flow_energy_kj_mol: 100,
     raman_strength: 2.5,
     raman_bands: [[620, 9, 0.21], [745, 22, 0.08], [1001, 7, 1], [1032, 11, 0.3], [1158, 12, 0.1], [1198, 22, 0.21],
                   [1303, 34, 0.12], [1452, 24, 0.15], [1585, 11, 0.09], [1603, 12, 0.21], [1666, 18, 0.07]]}
  PC:
    {density_g_cm3: 1.07, solid_below_c: 200, flow_test: [300, 1.2], usual_mfi_g_10min: 10, flow_energy_kj_mol: 100,
     raman_strength: 3.5,
     raman_bands: [[636, 12, 0.58], [706, 14, 0.55], [735, 16, 0.32], [828, 20, 0.22], [888, 16, 1], [919, 16, 0.14],
                   [1007, 12, 0.16], [1112, 16, 0.73], [1180, 16, 0.51], [1236, 26, 0.67], [1457, 30, 0.18],
                   [1604, 18, 0.91], [1773, 24, 0.13]]}
  PMMA:
    {density_g_cm3: 1.08, solid_below_c: 150, flow_test: [230, 3.8], usual_mfi_g_10min: 6, flow_energy_kj_mol: 160,
     raman_strength: 1.6,
     raman_bands: [[600, 20, 0.29], [813, 16, 1], [980, 36, 0.34], [1123, 24, 0.08], [1186, 28, 0.11],
                   [1452, 30, 0.57], [1728, 22, 0.34]]}
  PET:
    {density_g_cm3: 1.17, solid_below_c: 255, flow_test: [280, 2.16], usual_mfi_g_10min: 25, flow_energy_kj_mol: 75,
     raman_strength: 7,
     raman_bands: [[631, 10, 0.21], [703, 16, 0.08], [795, 20, 0.06], [858, 18, 0.31], [1110, 30, 0.14],
                   [1177, 16, 0.07], [1285, 30, 0.31], [1614, 13, 1], [1725, 26, 0.5]]}
  PBT:
    {density_g_cm3: 1.1, solid_below_c: 225, flow_test: [250, 2.16], usual_mfi_g_10min: 20, flow_energy_kj_mol: 65,
     raman_strength: 6,
     raman_bands: [[634, 10, 0.14], [812, 20, 0.09], [858, 18, 0.18], [1106, 24, 0.15], [1177, 16, 0.07],
                   [1282, 28, 0.34], [1455, 28, 0.2], [1615, 13, 1], [1718, 26, 0.6]]}
  PA:
    {density_g_cm3: 0.97, solid_below_c: 222, flow_test: [275, 5], usual_mfi_g_10min: 100, flow_energy_kj_mol: 60,
     raman_strength: 1,
     raman_bands: [[627, 30, 0.1], [945, 36, 0.32], [1070, 34, 0.43], [1125, 28, 0.4], [1234, 28, 0.17],
                   [1300, 28, 0.55], [1380, 26, 0.17], [1440, 30, 1], [1640, 32, 0.45]]}
  PVC:
    {density_g_cm3: 1.28, solid_below_c: 160, flow_test: [190, 21.6], usual_mfi_g_10min: 10, flow_energy_kj_mol: 130,
     raman_strength: 2,
     raman_bands: [[637, 34, 1], [696, 30, 0.57], [840, 30, 0.13], [1095, 32, 0.15], [1185, 28, 0.14],
                   [1310, 40, 0.26], [1433, 20, 0.48]]}
