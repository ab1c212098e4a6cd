version: 1
name: grade-change
question: >-
  For each pair of grades and each screw speed: how long until the change is reported, how long until the melt is in
  tolerance, and how many kilograms are lost?
scenario: melt-one-change
retrain: false
replicates: 2
factors:
  change:
    label: Change of grade, at 70 % PP
    choices:
      EP548R to HP741T: {timeline.0.feed: {PP-EP548R: 70, PS-158K: 30}, timeline.1.feed: {PP-HP741T: 70, PS-158K: 30}}
      HP741T to EP548R: {timeline.0.feed: {PP-HP741T: 70, PS-158K: 30}, timeline.1.feed: {PP-EP548R: 70, PS-158K: 30}}
      EP548R to 7033N: {timeline.0.feed: {PP-EP548R: 70, PS-158K: 30}, timeline.1.feed: {PP-7033N: 70, PS-158K: 30}}
      7033N to EP548R: {timeline.0.feed: {PP-7033N: 70, PS-158K: 30}, timeline.1.feed: {PP-EP548R: 70, PS-158K: 30}}
      HP741T to 7033N: {timeline.0.feed: {PP-HP741T: 70, PS-158K: 30}, timeline.1.feed: {PP-7033N: 70, PS-158K: 30}}
      7033N to HP741T: {timeline.0.feed: {PP-7033N: 70, PS-158K: 30}, timeline.1.feed: {PP-HP741T: 70, PS-158K: 30}}
      158K to PG33: {timeline.0.feed: {PP-EP548R: 70, PS-158K: 30}, timeline.1.feed: {PP-EP548R: 70, PS-PG33: 30}}
      PG33 to 158K: {timeline.0.feed: {PP-EP548R: 70, PS-PG33: 30}, timeline.1.feed: {PP-EP548R: 70, PS-158K: 30}}
  screw: {key: settings.screw_rpm, label: Screw speed (rpm), values: [35, 50, 80]}
rank: {factor: screw, lower: [grades.purge_kg, grades.purge_s, grades.detected_s]}
assumed:
  world.extruder.mixed_pct: [5, 20]
  world.extruder.wall_pct: [10, 30]
  world.extruder.wall_exchange: [0.15, 0.4]
