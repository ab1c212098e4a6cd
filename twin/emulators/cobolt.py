"""A virtual laser behind Cobolt's commands, with autostart enabled."""

from twin.devices.laser import MAX_POWER_W, VirtualLaser
from twin.emulators.port import Send


class CoboltEmulator:
    def __init__(self, laser: VirtualLaser, send: Send) -> None:
        self._laser = laser
        self._send = send
        self._unread = b""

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
            case ["l1"]:
                return "Syntax error: not allowed in autostart mode."
            case ["p", watts]:
                if not (watts.replace(".", "", 1).isdecimal() and float(watts) <= MAX_POWER_W):
                    return "Syntax error: Value is out of range."
                laser.set_power_w = float(watts)
            case ["l0"]:
                laser.switch_off()
            case ["@cob1"]:
                laser.start()
            case ["cf"]:
                laser.clear_fault()
            case ["?"]:
                pass
            case _:
                return "Syntax error: illegal command."
        return "OK"
