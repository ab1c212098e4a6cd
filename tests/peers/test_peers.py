"""Software that is not ours, against our emulators on a served twin, and our drivers against its devices.
Each peer runs in a process of its own, with a deadline: several hang on a silent device, and two are GPL."""

import json
import shutil
import subprocess
import sys
import textwrap

import pytest

from instruments.clock import WallClock
from instruments.cobolt.driver import CoboltLaser
from tests.hil.serving import HOT_MELT, serving
from twin.granulate.detectors import NIR22, VIS29


def peer(code, *arguments):
    command = [sys.executable, "-c", "import json, sys\n" + textwrap.dedent(code), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.fixture
def melt(tmp_path):
    with serving(HOT_MELT, tmp_path) as served:
        yield served


@pytest.fixture
def granulate(tmp_path):
    with serving("granulate-smoke", tmp_path) as served:
        yield served


READ_SPECTROMETER = """
spectrometer = Spectrometer(device)
levels = []
for integration_us in (10_000, 400_000):
    spectrometer.integration_time_micros(integration_us)
    levels.append(float(spectrometer.intensities()[:100].mean()))
print(json.dumps([spectrometer.serial_number, spectrometer.wavelengths()[:100].tolist(), levels]))
"""


def as_model(monkeypatch, name, detector, pixel_count):
    """seabreeze goes by a model's pixel count. The range stays the twin's."""
    scale = detector.pixel_count / pixel_count
    coefficients = tuple(value * scale**power for power, value in enumerate(detector.wavelength_coefficients))
    changed = type(detector)(**vars(detector) | {"pixel_count": pixel_count, "wavelength_coefficients": coefficients})
    monkeypatch.setattr(f"twin.granulate.rig.{name}", changed)
    return changed


def test_oceans_own_library_reads_the_obp_emulator_on_a_pty(tmp_path, monkeypatch):
    detector = as_model(monkeypatch, "VIS29", VIS29, 1024)
    opening = """
        import seabreeze
        seabreeze.use("cseabreeze")
        from seabreeze.cseabreeze import SeaBreezeAPI
        from seabreeze.spectrometers import Spectrometer
        api = SeaBreezeAPI()
        api.add_rs232_device_location(b"STS", sys.argv[1].encode(), 115200)
        (device,) = api.list_devices()  # this backend sends nothing to a network
    """
    with serving("granulate-smoke", tmp_path) as served:
        serial, axis_nm, (short, long) = peer(textwrap.dedent(opening) + READ_SPECTROMETER, served.address("vis"))
    assert (serial, axis_nm, long > short + 50) == (
        "TWIN-VIS29",
        pytest.approx(detector.wavelength_nm[:100], abs=0.01),
        True,
    )


def test_seabreezes_python_backend_reads_the_obp_emulator_on_tcp(tmp_path, monkeypatch):
    detector = as_model(monkeypatch, "NIR22", NIR22, 2068)
    opening = """
        import seabreeze
        seabreeze.use("pyseabreeze")
        from seabreeze.pyseabreeze.devices import SeaBreezeDevice
        from seabreeze.pyseabreeze.transport import IPv4Transport, IPv4TransportHandle
        from seabreeze.spectrometers import Spectrometer
        IPv4Transport.register_model("HDX", ipv4_address="127.0.0.1", ipv4_port=int(sys.argv[1]))
        device = SeaBreezeDevice(IPv4TransportHandle("127.0.0.1", int(sys.argv[1])))  # its listing would multicast
    """
    with serving("granulate-smoke", tmp_path) as served:
        serial, axis_nm, (short, long) = peer(
            textwrap.dedent(opening) + READ_SPECTROMETER, served.address("nir").rpartition(":")[2]
        )
    assert (serial, axis_nm, long > short + 50) == (
        "TWIN-NIR22",
        pytest.approx(detector.wavelength_nm[:100], abs=0.01),
        True,
    )


def test_grbl_streamer_finishes_a_job(granulate):
    job = """
        import os, threading, time
        from grbl_streamer import GrblStreamer
        booted, done, states, errors = threading.Event(), threading.Event(), [], []
        def hear(event, *data):
            {"on_boot": booted, "on_job_completed": done}.get(event, threading.Event()).set()
            {"on_stateupdate": states, "on_error": errors, "on_alarm": errors}.get(event, []).append(data)
        grbl = GrblStreamer(hear)
        grbl.cnect(sys.argv[1], 115200)
        assert booted.wait(20)
        grbl.poll_start()
        grbl.killalarm()
        while not states or states[-1][0] != "Idle":
            time.sleep(0.1)
        errors.clear()
        grbl.write("G21\\nG90\\nM8\\nG1 X-10 Y-5 F3000\\nG4 P0\\nG1 X-12 Y-20\\nM9\\n")
        grbl.job_run()
        assert done.wait(20)
        while states[-1][:2] != ("Idle", (-12, -20, 0)) and len(states) < 50:
            time.sleep(0.1)
        print(json.dumps([states[-1][:2], errors]), flush=True)
        os._exit(0)
    """
    assert peer(job, granulate.address("stage")) == [["Idle", [-12, -20, 0]], []]


def test_minimalmodbus_reads_and_writes_a_controller(melt):
    code = """
        import minimalmodbus
        zone = minimalmodbus.Instrument(sys.argv[1], 2)
        zone.serial.baudrate, zone.serial.timeout = 9600, 2
        zone.write_float(0x8004, 205.5)
        try:
            zone.read_register(9)
        except minimalmodbus.IllegalRequestError as error:
            print(json.dumps([zone.read_register(1, 1), zone.read_float(0x8002), zone.read_register(2, 1), str(error)]))
    """
    near = pytest.approx(200, abs=2)
    assert peer(code, melt.address("heaters")) == [near, near, 205.5, "Slave reported illegal data address"]
    assert melt.on() == {"heaters"}


@pytest.mark.skipif(not shutil.which("mbpoll"), reason="mbpoll is not installed")
def test_mbpoll_runs_the_drive_on_tcp(melt):
    port = melt.address("screw").rpartition(":")[2]
    common = ["mbpoll", "-m", "tcp", "-p", port, "-a", "1", "-0", "-1", "-q", "-r"]
    subprocess.run([*common, "8192", "127.0.0.1", "18", "2500"], check=True, timeout=20, capture_output=True)
    read = subprocess.run([*common, "8450", "127.0.0.1"], check=True, timeout=20, capture_output=True, text=True)
    assert (read.stdout.split()[-1], melt.on()) == ("2500", {"screw"})


def test_microscope_runs_the_laser(melt):
    code = """
        from microscope.lights.cobolt import CoboltLaser
        laser = CoboltLaser(com=sys.argv[1], timeout=2)
        laser.enable()
        laser.power = 0.8
        seen = [laser.get_is_on(), laser.power]
        laser.shutdown()
        print(json.dumps(seen))
    """
    assert peer(code, melt.address("laser")) == [True, pytest.approx(0.8, rel=0.05)]
    assert [is_on for *_, is_on in melt.switched] == [True, False]


def test_our_driver_runs_microscopes_mock_laser():
    mock = """
        import sys
        from microscope.testsuite.mock_devices import CoboltLaserMock
        laser = CoboltLaserMock()
        for line in sys.stdin.buffer:
            laser.write(line.rstrip() + b"\\r")
            sys.stdout.buffer.write(laser.readline())
            sys.stdout.flush()
    """

    class ToMock:
        name, baud, owed = "mock", 115200, 0

        def write(self, data):
            process.stdin.write(data + b"\n")
            self.owed += 1

        def read(self, timeout_s):
            self.owed, was_owed = 0, self.owed
            return process.stdout.readline() if was_owed else b""

    with subprocess.Popen(
        [sys.executable, "-c", textwrap.dedent(mock)], 0, None, subprocess.PIPE, subprocess.PIPE
    ) as process:
        laser = CoboltLaser(ToMock(), WallClock())
        laser.switch_on(0.4)
        on = laser.status()
        laser.switch_off()
        assert (on.is_on, on.power_w, on.fault, laser.status().is_on) == (True, 0.4, "", False)
