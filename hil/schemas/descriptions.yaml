# What an editor shows for each key. The longest ending of a key's dotted place that stands here counts.

# Any file
version: Of the file's format.
name: Letters, digits, hyphens and underscores.
station: The kind of station.
seed: Every random stream derives from it.

# Scenario
scenario.description: For the report.
duration_s: Of the run, which starts after warming up and teaching. With null it runs until it is stopped.
scenario.bench: Unless --bench names another.
scenario.stations: Several stations on one clock, each under a name that qualifies its metrics and events.
method: The built-in method. Your own is named only by --method.
teach: The samples to teach. Give this or model.
model: The path of a stored model, in place of teach.
world: Read by the twin only.
settings: Read by the procedures only.
timeline: The steps of the run.
score: Scorers to add to the one that always runs.
expect: The checks. A scenario in which nothing is checked does not pass.
metric: The metric to hold within min and max. Rates are fractions.
min: The lowest value that passes.
max: The highest value that passes.
of: With interval, the whole 95 % interval must lie within the limits.
min_count: The fewest independent samples that pass.
event: It must occur within the window.
after_s: The start of the window.
within_s: The length of the window. By default, to the end.
absent: The event must not occur within the window.
error: The run must end in an instrument's error with these words, where ... stands for any.
unless: A key such as world.library. When that is set, the check is skipped.

# Any timeline
at_s: From the start of the run.
sample: The operator takes a grab sample with this label.
wire_fault: A fault on the link of device. Without at_s it stands from before start-up.
device: The role or the zone that has the fault.
fault: The fault that begins. With mended, every fault ends.
draw: Stands for count random steps of this kind.
timeline.count: How many steps are drawn.
every_s: Between those steps.
feed: Per cent by mass of each material.

# Line
line: Joins a DMA, a granulate and a melt station with one stream of material.
orders: What is to be made, and from when. The first is at zero.
line.tolerance_pct: Output is off spec when more than this share of it is the wrong material or grade.
purge_s: How long the die is diverted after a change or an alarm.
reserve_kg: A feeder with less is given the next released lot.
without: Stations whose findings the line does not get.
dma_grades: The DMA station's grade for each material that arrives.
line.lots: The deliveries.
lots.at_s: Its arrival. Without it, the lot was released on an earlier shift.
lot: The lot's name.
lots.label: The material that the lot is said to be.
kg: The lot's mass.
holds: What the lot really is.
contaminant: What else is in the lot.
contamination_pct: The contaminant's share.
chores: How long the operator takes.
load_s: To load a lot.
pull_s: To take a lot back out of its feeder.
change_s: To change the feeders.
service_s: To service a station.
compare: Repeat the shift without each station in turn.

# Any world
noise_scale: Multiplies the sensor's noise.
world.noise_scale: Multiplies the noise of every sensor.
difficulty: Set so that the paper's method scores about what the paper reports.
calibration: A file from hil calibrate to start from. The scenario's own keys win.
world.materials: A file of your own recipes.
library: A wide table of measured reflectance, in place of the catalogue.
lamp: The halogen lamp.
temperature_k: Of the warm filament.
warm_up_s: The time that it takes to warm up.
cold_deficit_k: How much cooler the filament is when it is first lit.
drift_k: The drift of the filament's temperature.

# Spectrometers
vis: The spectrometer of visible light.
nir: The near-infrared spectrometer.
raman: The Raman spectrometer.
throughput: Multiplies the light that reaches the sensor.
temperature_c: Of the sensor.
temperature_drift_k: The standard deviation of that temperature over hours.
pixel_count: The sensor's pixels.
axis_nm: The reported wavelength at two to four evenly spaced pixels, from the first to the last.
axis_error_nm: The true wavelength less the reported one, at one to four such pixels. One number is a shift.
fwhm_nm: The width of the Gaussian line.
response: Pairs of true wavelength in nm and the response there. It is zero outside them.
stray_light: The fraction of the mean pixel's light that reaches every pixel.
full_scale_counts: The level at which a pixel saturates.
full_well_e: Electrons at full scale, which set the shot noise.
read_noise_counts: Of one exposure.
offset_counts: The level with no exposure.
dark_current_e_s: A pixel's dark current.
dark_current_at_c: The temperature at which dark_current_e_s holds.
dark_doubling_k: The warming that doubles the dark current.
pixel_gain_spread: The relative spread of gain between pixels.
pixel_dark_spread: The relative spread of dark current between pixels.
nonlinearity: Counts over linear counts, as a polynomial in the counts.
min_integration_s: The shortest exposure.
max_integration_s: The longest exposure.
vis_range_nm: The range used, or null for no such sensor.
nir_range_nm: The range used, or null for no such sensor.
raman_range_per_cm: The range used, or null for no such sensor.
scan_s: The time of one scan.

# Granulate
shadow: The spread of the logarithm of each pellet's illumination.
glint: The spread of the logarithm of a glossy pellet's mirror reflection.
height_mm: The standard deviation of the bed's surface.
pellet_variation: Multiplies the spread within a lot.
fibre_ripple_pct: The change of a fibre's transmission across the spectrum as the stage bends it.
lot_variation: Multiplies the spread between lots.
hopper: How the old feed leaves after a change.
flush_s: The time in which most of it leaves.
hang_up_pct: The range of the share that hangs up.
hang_up_s: The range of the time in which that share leaves.
averages: In place of scan_s, the slower sensor averages this many exposures.
white_level: The white reference's peak, as a fraction of full scale.
speed_mm_s: Of the probe.
settings.warm_up_s: The wait after the lamp is first lit.
rewarm_s: The wait after each dark reference.
reference_every_s: Between references in a run.
granulate.settings.settle_s: With a real sensor, scans are scored from this long after a feed is confirmed.
frame_corner_mm: Where the frame is, as x and y.
white_tile_mm: Where the white reference is, as x and y.
clean_below_pct: Residue that should be called clean.
dirty_above_pct: Residue that must not be called clean.
paper: How the paper's network is trained.
epochs: Passes over the training mixtures.
learning_rate: With one_cycle, its peak.
one_cycle: The learning rate rises and falls once.
batch_size: Spectra in each step.
mixtures: Simulated spectra of each pair to train on.
teach.samples: The materials to teach. hil list names them.
teach.count: Without samples, the seed draws up to this many materials.
teach.scans: Of each sample.
teach.lots: Of each material or grade.
empty_frame: Scan the bare steel too.
watch_for: With feed, the operator asks the station to look for this residue.
change_to: The hopper is filled with this material, and the old feed fades.

# Melt
turbidity_per_cm: Scattering at 1200 nm by equal volumes of PP and PS.
morphology: The drift of the logarithm of the droplets' size.
flow_noise_pct: NIR speckle in one second.
ripple_pct: The drift of the NIR probe's transmission across the spectrum, over hours.
band_spread_pct: The spread of each band's height between grades.
difficulty.fluorescence: Of a usual grade, against PP's strongest band.
wall_skin: How strongly the thinner melt gathers at the window.
world.extruder: The extruder's flow and heat.
output_g_rev: For each turn of the screw.
hopper_kg: What the hopper holds.
hold_up_kg: What the barrel holds.
mixed_pct: The share of the hold-up that is well mixed.
wall_pct: The share of the hold-up that lies on the wall.
wall_exchange: The flow to and from the wall, against the throughput.
feeder_error_pct: The scatter of the feeders.
die_diameter_mm: Of the round die behind the cell.
heater_lag_s: The lag of each zone's heater.
extruder.start_c: For a barrel that is still hot.
ambient_c: Of the room.
laser: The 785 nm laser.
power_drift_pct: The drift of its power.
drift_per_cm: The drift of its line.
offset_per_cm: How far it is off its line.
key_is_on: Its key switch.
settings.extruder: With observe, its heaters and screw are only read.
laser_w: The laser's power.
screw_rpm: The screw's speed.
barrel_c: The set points of the three zones.
cell_c: The set point of the cell.
temperature_band_k: A zone further than this from its set point trips the station.
soak_s: How long every zone must be near its set point before the screw starts.
settings.max_pressure_bar: The station trips above it.
min_pressure_bar: Below it, the cell counts as empty.
melt.settings.settle_s: The purge after a change of feed. At least twice the mean time to the cell.
settings.tolerance_pct: The blend's alarm rises this far from the target.
target_pct: Without it, the blend is held to the level at which it last settled.
blend: Two materials. Estimates are of the first one's share.
shares_pct: Of the first material in each calibration blend.
melt.timeline.by_pct: With the fault feeder, the step of the feed's first material.
rate_pct_h: With the fault feeder, the drift of the feed's first material.
sweep: Stands for the paper's nine prediction blends of these two materials.

# Conveyor
mix: The parts of each kind of item in the feed.
clear_pet: Parts of clear PET.
opaque_pet: Parts of opaque PET, which looks like opaque HDPE and PP.
sleeved_pet: Parts of PET in a sleeve.
natural_hdpe: Parts of natural HDPE.
opaque_hdpe: Parts of opaque HDPE.
sleeved_hdpe: Parts of HDPE in a sleeve.
natural_pp: Parts of natural PP.
opaque_pp: Parts of opaque PP.
clear_pp: Parts of clear PP, which looks like clear PET.
clear_ps: Parts of clear PS, which looks like clear PET.
clear_pvc: Parts of clear PVC, which looks like clear PET.
lamp_width_mm: Wider lamps give dimmer highlights.
hood_pct: The share of the light that comes from the hood.
dents: How dented the items are.
dirt: How dirty the items are.
labelled_pct: Of items.
tinted_pct: Of clear walls.
white_pct: Of opaque walls.
liquid_pct: Of items, those that are wet.
belt: The belt.
reflectance: In red, green and blue.
gap_mm: The mean gap between items.
touching_pct: Of items, those that touch the next.
slip_pct: The mean slip at 1 m/s.
light: The light on the belt.
flicker_pct: The depth of the mains flicker.
shadows_per_min: From passers-by.
shadow_pct: The depth of those shadows.
camera: The colour camera.
exposure_ms: Of each frame.
latency_ms: From the exposure until the frame arrives.
jpeg_quality: Of each frame.
ejector: The air jet.
valve_delay_ms: From the command until the valve opens.
nozzle_diameter_mm: Of the jet.
supply_bar: The pressure of a full reservoir.
reservoir_l: The volume of the reservoir.
compressor_l_min: Of free air.
speed_m_s: Of the belt.
conveyor.settings.threshold: An item is ejected above this probability of PET.
decision_latency_ms: What each decision costs on twin and wire.
valve_lead_ms: How early the valve is told.
pulse_ms: The longest jet.
backbone: timm/resnet18.a1_in1k or a folder with its weights, in place of the twin-trained network.
layout: The line's geometry. The twin is built to it too.
width_px: Of the picture, along the belt.
height_px: Of the picture, across the belt.
field_mm: The length of belt in the picture.
frames_per_s: Of the camera.
sensor_mm: From the middle of the picture to the part sensor.
nozzle_mm: From the middle of the picture to the nozzle.
belt_mm_rev: The belt's travel for each turn of the drum.
pet_items: PET items to teach.
other_items: Other items to teach.
conveyor.timeline.feed: This many items join the feeder's queue. Zero empties it.
batch: Feeds of one size with the same name hold the same items.
conveyor.timeline.by_pct: The size of the fault.
over_s: The time in which the fault reaches that size.

# DMA
lot_spread: Multiplies the spread between lots.
pellet_spread: Multiplies the spread within a lot.
phase_noise_deg: Of each reading.
mismoulded_pct: Of pellets.
tester: The dynamic mechanical tester.
mass_mg: The range of a pellet's mass.
holder_n_mm: The holder's own stiffness.
lag_s: By which a sample of 25 mg trails the thermometer.
export: The layout of its files on wire.
world.grades: Your own grades, by name.
like: The grade that it starts from.
change: Added to that grade's constants, such as melting_c or tg_c.
ramp: It must start in the solid, and end 25 K into the melt, of every taught grade.
ramp.start_c: Where a sweep starts.
end_c: Where a sweep ends.
rate_k_min: The rate of heating.
frequency_hz: Of the oscillation.
pellets: From each lot.
dma.settings.threshold: A pellet or a lot that scores above it is rejected.
teach.grades: Grades or whole groups. By default, all.
counts: With paper, the counts of its Table 1 replace lots and pellets.
deliver: A lot arrives under this taught grade's name.
water_pct: Water in the lot, by mass.
dma.timeline.fault: Of the next sweep.

# Bench
base: With wire, the twin's emulators stand in for whatever is at the addresses.
bench.stations: A section under each station's name in the scenario, or under its kind.
roles: For each role a device, or virtual, manual or absent.
operator: The address of a served twin's operator. Without it, the operator is a person.
sample_delay_s: From the sensor to where grab samples are taken.
stage: The XY stage that moves the probe.
screw: The extruder's drive.
heaters: The controllers of the three zones and the cell.
pressure: The gauge at the die.
roles.sensor: The light barrier before the nozzle.
driver: What talks to the device.
address: A serial port such as /dev/ttyUSB0, or HOST:PORT.
control: Without it, a laser, stage, drive, ejector or heater is only observed. With it, it needs all its limits.
limits: A command beyond these is refused before it is sent.
served: hil serve plays this device, so its readings are simulated.
max_power_w: The highest power.
max_temperature_c: The highest set point.
max_speed_rpm: The highest speed.
max_travel_mm: The farthest position on either axis.
max_speed_mm_s: The highest speed.
max_pulse_s: The longest jet.
max_pressure_bar: The highest trip that a scenario may set.
baud: Of the serial line.
obp.model: It gives the pixel count, full scale and exposure limits. Give this or sensor.
obp.sensor: Describes a model that has no profile.
checksum: Each request asks for an MD5 checksum.
averages_on_device: The spectrometer averages exposures itself.
ocean-usb.address: The model, of which one may be plugged in.
stale_spectra: How many are discarded after a change of exposure or lamp.
opencv.address: A device's number, a URL, a video or a folder of pictures.
timeout_s: Silence for this long is an error.
dma-folder.address: The folder that the tester exports to.
shape_mm: The N/mm of stiffness for each MPa of a modulus.
quiet_s: A file that has not grown for this long is complete.
wait_s: The longest wait for a file.
spectra-folder.address: The folder that the spectrometer's software saves to.
integration_s: The exposure, as set in that software.
raw_counts: Your word that files which do not say what they hold are raw counts.
saved_by_hand: The operator is asked to save each file.
stale_files: How many files are passed over after each start.
pattern: For the files' names.
framing: By default rtu on a serial port, and tcp at HOST:PORT.
parity: Of the serial line.
stop_bits: Of the serial line.
echoes: The adapter hears its own requests.
unit: The device's Modbus address.
zone_units: Each zone's Modbus address, from the hopper to the cell.
registers: Where the device keeps its values.
value: The register of the process value.
witness: The address of the same value as an integer, or null.
set_point: The register of the set point.
status: The address of the status word.
sensor_break_bit: In the status word.
out_of_range_bit: In the status word.
value.address: &register Zero-based, as on the wire.
set_point.address: *register
set_frequency.address: *register
output_frequency.address: *register
timeout.address: *register
format: How the register's words are read.
scale: The value of one count.
rpm_per_hz: Of the driven shaft.
command: The address of the command word.
run_word: The command that starts the drive.
stop_word: The command that stops the drive.
set_frequency: The register of the set frequency, in Hz.
output_frequency: The register of the output frequency, in Hz.
fault_code: The address of the fault code.
watchdog: The drive's communication watchdog, or null. It must be written if registers is.
action: The address of the watchdog's action.
watchdog.stop_word: The action that stops the drive.
idle_word: The action that does nothing.
timeout: The register of the watchdog's time, in seconds.
sensor_input: The discrete input of the part sensor.
sensor_is_inverted: The input is off while the beam is blocked.
valve_coil: The coil of the ejector's valve.
pulse_base: Added to the coil for a timed pulse.

# Study
question: For the report.
study.scenario: A built-in name or a file, unless a factor sets it.
set: Values for every point, by the dotted keys of --set.
factors: What is varied. Each is a list of values, or has keys.
key: The scenario's key that it sets, or a list of them. By default, the factor's name.
factors.label: For axes, with the unit.
values: The factor's levels.
range: From one number to another.
steps: How many values are taken from the range.
log: Space the values evenly in the logarithm.
whole: Round the values to whole numbers.
choices: By name, any keys with their values.
design: Every combination, Sobol indices, or a search for where the verdict changes.
study.samples: Of a Sobol design. A power of two.
search: The factor along which a search goes. By default, the last.
replicates: Each point is run with this many seeds.
retrain: With false, the model is taught once a replicate, without the factors' changes.
metrics: For the report. By default those that are ranked, or else those that are checked.
rank: Orders the levels of one factor of a grid.
factor: The factor whose levels are ranked.
lower: Metrics of which less is better.
higher: Metrics of which more is better.
margin_pct: A lead of less than this share of the metric is a tie.
assumed: A low and a high value of each constant that a ranking must withstand.

# Materials
materials: Recipes by name. One with a built-in name replaces that one.
polymers: Per cent of the resin.
grade: A label.
pigments: Per cent by mass.
fillers: Per cent by mass.
moisture_pct: By mass.
haze_scale: Crystalline haze, against the polymer's usual.
finish: Of the pellets' surface.
shape: Of the pellets.
diameter_mm: Of the pellets.
mfi_g_10min: The melt flow index, at the main polymer's usual test conditions.
fluorescence: Of the melt under the laser, against the usual.
droplet_scale: The size of its droplets in a molten blend, against the usual.
standard: It may be drawn when teach names no samples.
