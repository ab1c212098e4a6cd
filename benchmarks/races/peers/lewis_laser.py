"""The laser's settings behind Lewis, on a free loopback port. It prints the port, and serves until it is ended."""

import socket

from lewis.adapters.stream import Cmd, StreamAdapter, StreamInterface
from lewis.core.simulation import Simulation
from lewis.devices import Device


class Laser(Device):
    set_power_w = 0.0
    interlock_is_open = False


class Commands(StreamInterface):
    """Only those that the race sends, since Lewis tries each pattern in turn."""

    in_terminator, out_terminator = "\r", "\r\n"
    commands = (
        Cmd("set_power", r"^p ([\d.]+)$", argument_mappings=[float]),
        Cmd("power", r"^p\?$"),
        Cmd("interlock", r"^ilk\?$"),
    )

    def set_power(self, power_w: float) -> str:
        self.device.set_power_w = power_w
        return "OK"

    def power(self) -> str:
        return f"{self.device.set_power_w:.4f}"

    def interlock(self) -> int:
        return int(self.device.interlock_is_open)


with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]
laser, commands = Laser(), Commands()
commands.device = laser
adapter = StreamAdapter({"bind_address": "127.0.0.1", "port": port})
adapter.interface = commands
print(port, flush=True)
Simulation(laser, [adapter]).start()  # logging is not set up, so no request is logged
