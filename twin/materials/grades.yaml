# The five grades of the melt paper. The melt flow indices are the paper's. All else is assumed, and is no statement
# about a maker's product: PE stands for the ethylene in an impact copolymer, and for the mineral oil in an easy-flow PS.
version: 1
materials:
  PP-EP548R: {polymers: {PP: 93, PE: 7}, grade: EP548R, mfi_g_10min: 21}
  PP-HP741T: {polymers: {PP: 100}, grade: HP741T, mfi_g_10min: 60, fluorescence: 2.2, droplet_scale: 1.1}
  PP-7033N: {polymers: {PP: 91, PE: 9}, grade: 7033N, mfi_g_10min: 8, fluorescence: 0.6, droplet_scale: 0.9}
  PS-158K: {polymers: {PS: 100}, grade: 158K, mfi_g_10min: 3.15}
  PS-PG33: {polymers: {PS: 98.5, PE: 1.5}, grade: PG33, mfi_g_10min: 8, fluorescence: 1.8, droplet_scale: 0.9}
