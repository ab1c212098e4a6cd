"""A virtual laser behind Cobolt's commands, with autostart enabled at first."""

from twin.devices.laser import MAX_POWER_W, VirtualLaser
from twin.emulators.port import Send


class CoboltEmulator:
    def __init__(self, laser: VirtualLaser, send: Send) -> None:
        self._laser = laser
        self._send = send
        self._unread = b""
        self._autostarts, self._ignores_off = True, False

    def inject(self, fault: str) -> None:
        self._ignores_off = fault == "stays_on"

    def receive(self, data: bytes) -> None:
        *lines, self._unread = (self._unread + data).split(b"\r")
        for line in lines:
            self._send(f"{self._answer(line.decode('ascii', 'replace').split())}\r\n".encode())

    def _answer(self, words: list[str]) -> str | int:
        laser = self._laser
        match words:
            case ["l?"]:
                return int(laser.status().is_on)
            case ["p?"]:
                return f"{laser.set_power_w:.4f}"
            case ["pa?"]:
                return f"{laser.power_w():.4f}"
            case ["ilk?"]:
                return int(laser.interlock_is_open)
            case ["f?"]:
                return 3 * laser.has_tripped
            case ["sn?"]:
                return 785001
            case ["gmlp?"]:
                return f"{1000 * MAX_POWER_W:.1f}"
            case ["hrs?"]:
                return "0.00"
            case ["@cobas", "0" | "1" as setting]:
                self._autostarts = setting == "1"
            case ["l1"] if self._autostarts:
                return "Syntax error: not allowed in autostart mode."
            case ["l1"]:
                laser.start()
            case ["p" | "@cobasp", watts]:
                if not (watts.replace(".", "", 1).isdecimal() and float(watts) <= MAX_POWER_W):
                    return "Syntax error: Value is out of range."
                laser.set_power_w = float(watts)
            case ["l0" | "@cob0"]:
                if not self._ignores_off:
                    laser.switch_off()
            case ["@cob1"]:
                if self._autostarts:
                    laser.start()
            case ["cf"]:
                laser.clear_fault()
            case ["?"] | ["@cobasdr", "0" | "1"]:
                pass
            case _:
                return "Syntax error: illegal command."
        return "OK"
