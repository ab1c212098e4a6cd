"""A lamp on a home-made relay box, which takes `SET 2 1` and `GET 2` and answers each with a line.

lamp: {driver: relay-lamp, address: /dev/ttyUSB1, baud: 9600, channel: 2}
"""

import hil

TIMEOUT_S = 1.0


class RelayBinding(hil.SerialBinding):
    channel: int = 1


class RelayLamp:
    def __init__(self, binding: RelayBinding, ports: hil.Ports, role: str) -> None:
        self._link = ports.link(binding.address, binding.baud)  # the bench locks it and closes it
        self._channel = binding.channel
        self._role = role

    def switch(self, on: bool) -> None:
        """Also its safe stop, so it returns only once the box has confirmed it."""
        self._ask(f"SET {self._channel} {on:d}")
        if (state := self._ask(f"GET {self._channel}")) != f"{on:d}":
            raise hil.InstrumentError(f"{self._role}: relay {self._channel} reads {state!r}, not {on:d}")

    def _ask(self, line: str) -> str:
        self._link.read(0)  # drops a reply that came too late
        self._link.write(line.encode() + b"\n")
        reply = b""
        while not reply.endswith(b"\n"):
            if len(reply) > 80 or not (data := self._link.read(TIMEOUT_S)):
                raise hil.InstrumentError(f"{self._role} ({self._link.name}): no reply to '{line}'")
            reply += data
        return reply.decode("ascii", "replace").strip()


DRIVER = hil.Driver({"lamp": hil.Opener(RelayBinding, RelayLamp)}, remedy="check the relay box's power and cable")
