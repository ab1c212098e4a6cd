"""A Modbus master on an injected link and clock. pymodbus builds and parses the frames."""

import logging
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count

from pymodbus.exceptions import ModbusException
from pymodbus.pdu import ModbusPdu, PDUexception
from pymodbus.pdu.data_message import (
    PDUreadCoils,
    PDUreadDiscreteInputs,
    PDUreadHoldingRegisters,
    PDUwriteMultipleRegisters,
    PDUwriteSingleRegister,
)
from pymodbus.pdu.diag_message import PDUreturnQueryData

from instruments.clock import Clock
from instruments.errors import InstrumentError, Recovered, unheard
from instruments.link import Link, read_before, transfer_time_s
from instruments.modbus.framing import WriteCoil, framer_for
from instruments.modbus.maps import Line, Register

ATTEMPTS = 2
SILENCE_BYTES = 3.5
HURRIED_S, HURRIED_BYTES = 0.1, 25
READS = (1, 2, 3)
REFUSALS = {1: "unknown function", 2: "unknown address", 3: "bad value", 4: "device failure", 6: "busy"}

# Or each garbled byte would print a line. They are counted in this client's own errors.
logging.getLogger("pymodbus").addHandler(logging.NullHandler())


class ModbusClient:
    """On RTU a late reply looks like the answer to the next request. So a unit that owes one must first return a
    fresh loopback, which comes after it, before anything that it says is believed."""

    def __init__(self, link: Link, clock: Clock, line: Line, recovered: Recovered = unheard) -> None:
        self._link = link
        self._clock = clock
        self._line = line
        self._recovered = recovered
        self._echoes, self._timeout_s, self._most_attempts = line.echoes, line.timeout_s, ATTEMPTS
        self._framer = framer_for(line, is_request=False)
        self._numbers = count()
        self._owing_units: set[int] = set()
        self._skipped_bytes = 0

    def name(self, device: str, unit: int) -> str:
        return f"{device} ({self._link.name}, unit {unit})"

    @contextmanager
    def hurried(self) -> Iterator[None]:
        """One short try, whose failure is passed over, so that a silent unit does not keep another's stop waiting."""
        self._timeout_s, self._most_attempts = HURRIED_S + transfer_time_s(HURRIED_BYTES, self._link.baud), 1
        try:
            with suppress(InstrumentError):
                yield
        finally:
            self._timeout_s, self._most_attempts = self._line.timeout_s, ATTEMPTS

    def read_words(self, device: str, unit: int, address: int, word_count: int = 1) -> Sequence[int]:
        request = PDUreadHoldingRegisters(True, unit, address=address, count=word_count)
        doing = f"reading register {address}"
        return self._ask(device, doing, request, lambda reply: len(reply.registers) == word_count).registers

    def write_words(self, device: str, unit: int, address: int, words: Sequence[int]) -> None:
        """Always sent, even to a unit that is out of step, because it may be a stop. Only a read confirms it."""
        kind = PDUwriteSingleRegister if len(words) == 1 else PDUwriteMultipleRegisters
        request = kind(True, unit, address=address, registers=list(words))
        self._ask(device, f"writing register {address}", request, lambda reply: reply.address == address)

    def read_coil(self, device: str, unit: int, address: int) -> bool:
        request = PDUreadCoils(True, unit, address=address, count=1)
        return self._ask(device, f"reading coil {address}", request, lambda reply: True).bits[0]

    def read_input(self, device: str, unit: int, address: int) -> bool:
        request = PDUreadDiscreteInputs(True, unit, address=address, count=1)
        return self._ask(device, f"reading input {address}", request, lambda reply: True).bits[0]

    def write_coil(self, device: str, unit: int, address: int, word: int) -> None:
        """Only switching off is tried again: a pulse that came a timeout late would hit something else."""
        request, attempts = WriteCoil(True, unit, address=address, registers=[word]), 1 if word else ATTEMPTS
        self._ask(device, f"writing coil {address}", request, lambda reply: reply.address == address, attempts)

    def read(self, device: str, unit: int, register: Register) -> float:
        return register.decode(self.read_words(device, unit, register.address, register.word_count))

    def write(self, device: str, unit: int, register: Register, value: float) -> None:
        """Reads back, because a controller can accept a value and discard it."""
        try:
            words = register.encode(value)
        except struct.error as error:
            raise InstrumentError(
                f"{self.name(device, unit)}: {value:g} does not fit register {register.address}"
            ) from error
        self.write_words(device, unit, register.address, words)
        if not is_near(held := self.read(device, unit, register), register.decode(words)):
            raise InstrumentError(
                f"{self.name(device, unit)}: register {register.address} holds {held:g}, not {value:g}"
            )

    def _ask(
        self, device: str, doing: str, request: ModbusPdu, fits: Callable[[ModbusPdu], bool], attempts: int = ATTEMPTS
    ) -> ModbusPdu:
        unit, self._skipped_bytes = request.dev_id, 0
        for attempt in range(min(attempts, self._most_attempts)):
            was_owing = unit in self._owing_units and self._line.framing == "rtu"
            if was_owing and request.function_code in READS:
                if not self._loops_back(unit):
                    continue
                was_owing = False
            self._owing_units.add(unit)
            if reply := self._exchange(request, fits):
                if not was_owing:
                    self._owing_units.discard(unit)
                if isinstance(reply, PDUexception):
                    reason = f"exception {reply.exception_code:d}, {REFUSALS.get(reply.exception_code, 'unknown')}"
                    raise InstrumentError(f"{self.name(device, unit)}: it refused {doing}: {reason}")
                if attempt:
                    self._recovered(f"{self.name(device, unit)}: {doing} needed a second try")
                return reply
        cause = f"{self._skipped_bytes} bytes came, but were garbled, late or meant for another request"
        advice = cause if self._skipped_bytes else "check the cable, the power, the baud rate and the unit"
        raise InstrumentError(
            f"{self.name(device, unit)}: no reply to {doing} within {self._line.timeout_s:g} s; {advice}"
        )

    def _loops_back(self, unit: int) -> bool:
        """A unit without that function refuses it, which serves as well."""
        request = PDUreturnQueryData(True, unit, message=struct.pack(">H", next(self._numbers) % 0x10000))
        return bool(self._exchange(request, lambda reply: reply.to_bytes() == request.to_bytes()))

    def _exchange(self, request: ModbusPdu, fits: Callable[[ModbusPdu], bool]) -> ModbusPdu | None:
        if self._line.framing == "rtu":
            self._clock.sleep(transfer_time_s(1, self._link.baud) * SILENCE_BYTES)
            self._link.read(0)
        else:
            request.transaction_id = next(self._numbers) % 65000 + 1
        self._link.write(frame := self._framer.buildFrame(request))
        deadline_s, unread, echo = self._clock.now_s() + self._timeout_s, b"", frame * self._echoes
        while data := read_before(self._link, self._clock, deadline_s):
            unread += data
            # No reply to a read repeats its request, so that is the adapter hearing itself.
            if not self._echoes and request.function_code in READS and frame.startswith(unread[: len(frame)]):
                if len(unread) < len(frame):
                    continue
                self._echoes, echo = True, frame
                self._recovered(f"{self._link.name} echoes each request; set 'echoes: true'")
            if echo and echo not in unread:
                continue
            unread, echo = unread.partition(echo)[2] if echo else unread, b""
            while (parsed := self._parsed(unread))[0]:
                (used, reply), unread = parsed, unread[parsed[0] :]
                if reply and _answers(reply, request) and (reply.isError() or fits(reply)):
                    return reply
                self._skipped_bytes += used
        self._skipped_bytes += len(unread)
        self._echoes = self._line.echoes  # one that was only inferred may have stopped
        return None

    def _parsed(self, data: bytes) -> tuple[int, ModbusPdu | None]:
        try:
            return self._framer.handleFrame(data, 0, 0)
        except ModbusException:
            return len(data), None


def is_near(value: float, wanted: float) -> bool:
    """A controller rounds to its display's resolution."""
    return abs(value - wanted) <= max(0.5, 1e-4 * abs(wanted))


def _answers(reply: ModbusPdu, request: ModbusPdu) -> bool:
    sent = request.dev_id, request.transaction_id, request.function_code
    return (reply.dev_id, reply.transaction_id, reply.function_code & 0x7F) == sent
