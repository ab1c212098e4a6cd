# yaml-language-server: $schema=../hil/schemas/materials.schema.json
version: 1
materials:
  PP-housing-grey:
    polymers: {PP: 100}
    grade: copolymer
    pigments: {titanium-white: 1.2, ultramarine: 0.05}
    fillers: {talc: 20, carbon-black: 0.004}
    moisture_pct: 0.02
    finish: matt
    shape: cylinder
    diameter_mm: 3.0
    lot_variation: 1.5
