# The built-in granulates. Every recipe is assumed: typical of the trade, and no maker's product.
# A user's file of materials has the same format.
version: 1
materials:
  # The standard 25, with the polymers, colours and shapes of the granulate paper. Near twins stand together.
  PE-natural: {standard: true, polymers: {PE: 100}, grade: LD, haze_scale: 0.5, finish: glossy, diameter_mm: 3.0}
  PMMA-clear: {standard: true, polymers: {PMMA: 100}, moisture_pct: 0.2, finish: glossy, diameter_mm: 2.6}
  PS-clear: {standard: true, polymers: {PS: 100}, grade: GP, finish: glossy, diameter_mm: 2.8}
  PC-clear: {standard: true, polymers: {PC: 100}, moisture_pct: 0.1, finish: glossy, diameter_mm: 2.5}
  PC-blue-clear:
    {standard: true, polymers: {PC: 100}, pigments: {phthalo-blue: 0.006}, moisture_pct: 0.1, finish: glossy,
     diameter_mm: 2.5}
  PMMA-red-clear:
    {standard: true, polymers: {PMMA: 100}, pigments: {cadmium-red: 0.06}, moisture_pct: 0.2, finish: glossy,
     diameter_mm: 2.6}
  PE-white: {standard: true, polymers: {PE: 100}, grade: HD, pigments: {titanium-white: 1.5}, shape: ellipsoid, diameter_mm: 3.0}
  PS-white: {standard: true, polymers: {PS: 100}, grade: HI, pigments: {titanium-white: 2}, diameter_mm: 2.8}
  ABS-white: {standard: true, polymers: {ABS: 100}, pigments: {titanium-white: 3}, moisture_pct: 0.2, diameter_mm: 2.7}
  PET-white:
    {standard: true, polymers: {PET: 100}, pigments: {titanium-white: 1.5}, moisture_pct: 0.2, shape: ellipsoid,
     diameter_mm: 2.4}
  PBT-white:
    {standard: true, polymers: {PBT: 100}, pigments: {titanium-white: 1}, moisture_pct: 0.1, shape: ellipsoid,
     diameter_mm: 2.4}
  PBT-beige:
    {standard: true, polymers: {PBT: 100}, pigments: {titanium-white: 0.8, ochre: 0.15}, moisture_pct: 0.1,
     shape: ellipsoid, diameter_mm: 2.5}
  PC-light-grey:
    {standard: true, polymers: {PC: 100}, pigments: {titanium-white: 1.5, ochre: 0.02},
     fillers: {carbon-black: 0.003}, moisture_pct: 0.1, diameter_mm: 2.5}
  PC-PET-light-grey:
    {standard: true, polymers: {PC: 65, PET: 35}, pigments: {titanium-white: 1.5, ultramarine: 0.02},
     fillers: {carbon-black: 0.003}, moisture_pct: 0.15, diameter_mm: 2.5}
  PET-grey:
    {standard: true, polymers: {PET: 100}, pigments: {titanium-white: 1}, fillers: {carbon-black: 0.008},
     moisture_pct: 0.2, shape: ellipsoid, diameter_mm: 2.4}
  PBT-GF30-grey:
    {standard: true, polymers: {PBT: 100}, pigments: {titanium-white: 0.6, phthalo-blue: 0.001},
     fillers: {glass-fibre: 30, carbon-black: 0.008}, moisture_pct: 0.1, finish: matt, diameter_mm: 2.6}
  PC-ABS-dark-grey:
    {standard: true, polymers: {PC: 65, ABS: 35}, pigments: {titanium-white: 0.5, iron-oxide-red: 0.01},
     fillers: {carbon-black: 0.025}, moisture_pct: 0.15, diameter_mm: 2.6}
  ABS-black: {standard: true, polymers: {ABS: 100}, fillers: {carbon-black: 0.5}, moisture_pct: 0.2, diameter_mm: 2.7}
  PC-ABS-black:  # mostly coloured black, as grades for NIR sorting are
    {standard: true, polymers: {PC: 65, ABS: 35}, pigments: {phthalo-blue: 0.1, iron-oxide-red: 0.3},
     fillers: {carbon-black: 0.02}, moisture_pct: 0.15, diameter_mm: 2.6}
  PS-yellow: {standard: true, polymers: {PS: 100}, pigments: {hansa-yellow: 0.3, titanium-white: 0.5}, diameter_mm: 2.8}
  ABS-orange:
    {standard: true, polymers: {ABS: 100}, pigments: {cadmium-orange: 0.6, titanium-white: 0.2}, moisture_pct: 0.2,
     diameter_mm: 2.7}
  PE-red: {standard: true, polymers: {PE: 100}, grade: HD, pigments: {cadmium-red: 0.8, titanium-white: 0.1}, diameter_mm: 2.9}
  PE-light-blue:
    {standard: true, polymers: {PE: 100}, grade: HD, pigments: {ultramarine: 0.2, titanium-white: 1},
     shape: ellipsoid, diameter_mm: 3.0}
  PC-blue:
    {standard: true, polymers: {PC: 100}, pigments: {phthalo-blue: 0.05, titanium-white: 0.6}, moisture_pct: 0.1,
     diameter_mm: 2.5}
  ABS-dark-blue:
    {standard: true, polymers: {ABS: 100}, pigments: {ultramarine: 1, phthalo-blue: 0.03},
     fillers: {carbon-black: 0.004}, moisture_pct: 0.2, diameter_mm: 2.7}

  # Thirty more, which a station taught on the standard 25 has never seen. Each comment names a close relative.
  PP-natural: {polymers: {PP: 100}, finish: glossy, shape: ellipsoid, diameter_mm: 3.0}  # PE-natural
  PP-white: {polymers: {PP: 100}, pigments: {titanium-white: 1.5}, shape: ellipsoid, diameter_mm: 3.0}  # PE-white
  PP-red: {polymers: {PP: 100}, pigments: {cadmium-red: 0.8, titanium-white: 0.1}, diameter_mm: 2.9}  # PE-red
  PP-talc-grey: {polymers: {PP: 100}, pigments: {titanium-white: 0.5}, fillers: {talc: 20, carbon-black: 0.006}, finish: matt}
  PP-chalk: {polymers: {PP: 100}, fillers: {chalk: 30}, finish: matt}
  PP-black: {polymers: {PP: 100}, fillers: {carbon-black: 1}, shape: ellipsoid}  # ABS-black
  PA-natural: {polymers: {PA: 100}, grade: "6", moisture_pct: 1.5}
  PA-GF30: {polymers: {PA: 100}, grade: "6", fillers: {glass-fibre: 30}, moisture_pct: 1, finish: matt}
  PA-blue: {polymers: {PA: 100}, pigments: {cobalt-blue: 1, titanium-white: 0.5}, moisture_pct: 1.5}
  PVC-clear: {polymers: {PVC: 100}, finish: glossy}
  PVC-white: {polymers: {PVC: 100}, pigments: {titanium-white: 2}, fillers: {chalk: 8}}
  PVC-grey: {polymers: {PVC: 100}, pigments: {titanium-white: 1}, fillers: {chalk: 8, carbon-black: 0.008}}
  PET-clear: {polymers: {PET: 100}, moisture_pct: 0.2, finish: glossy, shape: ellipsoid, diameter_mm: 2.4}  # PC-clear
  PET-green-clear: {polymers: {PET: 100}, pigments: {phthalo-blue: 0.004, hansa-yellow: 0.02}, moisture_pct: 0.2, finish: glossy}
  PE-green: {polymers: {PE: 100}, pigments: {chromium-green: 1}}
  PE-yellow: {polymers: {PE: 100}, pigments: {hansa-yellow: 0.3, titanium-white: 0.5}}  # PS-yellow
  PE-oxide-red: {polymers: {PE: 100}, pigments: {iron-oxide-red: 0.5, titanium-white: 0.1}}  # PE-red
  ABS-natural: {polymers: {ABS: 100}, moisture_pct: 0.2}  # ABS-white
  ABS-red: {polymers: {ABS: 100}, pigments: {cadmium-red: 0.8, titanium-white: 0.1}, moisture_pct: 0.2}
  ABS-light-grey:  # PC-light-grey
    {polymers: {ABS: 100}, pigments: {titanium-white: 1.5, ochre: 0.02}, fillers: {carbon-black: 0.003}, moisture_pct: 0.2}
  PC-white: {polymers: {PC: 100}, pigments: {titanium-white: 1.5}, moisture_pct: 0.1, diameter_mm: 2.5}  # PET-white
  PC-yellow: {polymers: {PC: 100}, pigments: {hansa-yellow: 0.3, titanium-white: 0.5}, moisture_pct: 0.1}  # PS-yellow
  PC-PET-blue: {polymers: {PC: 65, PET: 35}, pigments: {phthalo-blue: 0.05, titanium-white: 0.6}, moisture_pct: 0.15}  # PC-blue
  PC-ABS-white: {polymers: {PC: 65, ABS: 35}, pigments: {titanium-white: 2.5}, moisture_pct: 0.15}  # ABS-white
  PS-blue: {polymers: {PS: 100}, pigments: {phthalo-blue: 0.05, titanium-white: 0.6}}  # PC-blue
  PS-orange: {polymers: {PS: 100}, pigments: {cadmium-orange: 0.6, titanium-white: 0.4}}  # ABS-orange
  PMMA-white: {polymers: {PMMA: 100}, pigments: {titanium-white: 1}, moisture_pct: 0.2}
  PMMA-blue-clear: {polymers: {PMMA: 100}, pigments: {phthalo-blue: 0.006}, moisture_pct: 0.2, finish: glossy}  # PC-blue-clear
  PBT-natural: {polymers: {PBT: 100}, moisture_pct: 0.1, shape: ellipsoid, diameter_mm: 2.4}  # PBT-white
  PBT-orange: {polymers: {PBT: 100}, pigments: {cadmium-orange: 0.6, titanium-white: 0.2}, moisture_pct: 0.1}  # ABS-orange
