"""Devices behind Modbus RTU or TCP."""

from collections.abc import Mapping, Sequence
from typing import Protocol, runtime_checkable

import simpy
from pymodbus.constants import ExcCodes
from pymodbus.exceptions import ModbusException
from pymodbus.pdu import ModbusPdu
from pymodbus.pdu.data_message import (
    PDUreadCoils,
    PDUreadDiscreteInputs,
    PDUreadHoldingRegisters,
    PDUwriteMultipleRegisters,
)

from instruments.modbus.framing import framer_for
from instruments.modbus.maps import Line
from twin.emulators.port import Send
from twin.plant import Plant, Process

LATENCY_S = 0.005
LATE_BY = 1.3
"""Times the client's timeout."""


class Refused(Exception):
    def __init__(self, code: ExcCodes) -> None:
        self.code = code


class RegisterDevice(Protocol):
    def words(self) -> Mapping[int, int]:
        """Every register that can be read now, by address."""

    def write(self, address: int, words: Sequence[int]) -> None:
        """Raises Refused."""


@runtime_checkable
class BitDevice(Protocol):
    def coils(self) -> list[bool]: ...

    def inputs(self) -> list[bool]: ...

    def write_coil(self, address: int, word: int) -> None:
        """Raises Refused."""


class ModbusEmulator:
    """Answers one request at a time, in order. A bad frame, another unit or another function gets silence."""

    def __init__(self, plant: Plant, line: Line, units: Mapping[int, RegisterDevice | BitDevice], send: Send) -> None:
        self._plant = plant
        self._units = units
        self._timeout_s = line.timeout_s
        self._send = send
        self._echoes = line.echoes
        self._fault = ""
        self._framer = framer_for(line, is_request=True)
        self._unread = b""
        self._requests = simpy.Store(plant.env)
        plant.env.process(self._serve())

    def receive(self, data: bytes) -> None:
        if self._echoes or self._fault == "echo":
            self._send(data)
        self._unread += data
        try:
            while (parsed := self._framer.handleFrame(self._unread, 0, 0))[0]:
                self._unread = self._unread[parsed[0] :]
                if (request := parsed[1]) and request.dev_id in self._units:
                    self._requests.put(request)
        except ModbusException:
            self._unread = b""

    def inject(self, fault: str) -> None:
        self._fault = fault

    def _serve(self) -> Process:
        while True:
            request = yield self._requests.get()
            try:
                reply = self._answer(request)
            except Refused as refused:
                reply = request.respondExp(refused.code)
            is_late, self._fault = (True, "") if self._fault == "late_reply" else (False, self._fault)
            yield self._plant.env.timeout(LATE_BY * self._timeout_s if is_late else LATENCY_S)
            if reply:
                self._send(self._framer.buildFrame(reply))

    def _answer(self, request: ModbusPdu) -> ModbusPdu | None:
        device, header = self._units[request.dev_id], (False, request.dev_id, request.transaction_id)
        if request.function_code == 8:
            return request
        if isinstance(device, BitDevice):
            return _answer_bits(device, request)
        match request.function_code:
            case 3:
                words, addresses = device.words(), range(request.address, request.address + request.count)
                if not words.keys() >= set(addresses):
                    raise Refused(ExcCodes.ILLEGAL_ADDRESS)
                order = -1 if self._fault == "swapped_words" else 1
                return PDUreadHoldingRegisters(*header, registers=[words[address] for address in addresses[::order]])
            case 6 | 16:
                if self._fault != "discards_writes":
                    device.write(request.address, request.registers)
                if request.function_code == 6:
                    return request
                return PDUwriteMultipleRegisters(*header, address=request.address, count=request.count)
        return None


def _answer_bits(device: BitDevice, request: ModbusPdu) -> ModbusPdu:
    if request.function_code == 5:
        device.write_coil(request.address, request.registers[0])
        return request
    if request.function_code not in (1, 2):
        raise Refused(ExcCodes.ILLEGAL_FUNCTION)
    kind, bits = (
        (PDUreadCoils, device.coils()) if request.function_code == 1 else (PDUreadDiscreteInputs, device.inputs())
    )
    if request.address + request.count > len(bits):
        raise Refused(ExcCodes.ILLEGAL_ADDRESS)
    return kind(False, request.dev_id, request.transaction_id, bits=bits[request.address :][: request.count])
