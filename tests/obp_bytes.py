"""OBP frames, byte for byte. The requests were captured from python-seabreeze 2.11.0, which accepts the replies."""

import struct

from tests.support import hex_bytes

END = "00*16 C5 C4 C3 C2"
SET_100_MS = hex_bytes(f"C1 C0 00 11 04 00 00 00 10 00 11 00 00*10 00 04 A0 86 01 00 00*12 14 00 00 00 {END}")
TIME_ACK = hex_bytes(f"C1 C0 00 11 03 00 00 00 10 00 11 00 00*10 00 00 00*16 14 00 00 00 {END}")
TIME_REFUSED = hex_bytes(f"C1 C0 00 11 09 00 06 00 10 00 11 00 00*10 00 00 00*16 14 00 00 00 {END}")
GET_SPECTRUM = hex_bytes(f"C1 C0 00 11 00 00 00 00 00 10 10 00 00*10 00 00 00*16 14 00 00 00 {END}")
HDX_SPECTRUM = (
    hex_bytes("C1 C0 00 11 01 00 00 00 00 10 10 00 00*10 00 00 00*16 3C 10 00 00")
    + struct.pack("<2068H", *range(1000, 3068))
    + hex_bytes(END)
)


def short_frame(flags, message, data=b""):
    """Any other frame, laid out by hand and without the codec. `message` is in the order of the wire."""
    return hex_bytes(
        f"C1 C0 00 11 {flags} 00 00 00 {message} 00*10 00 {len(data):02X} {data.ljust(16, bytes(1)).hex()} "
        f"14 00 00 00 {END}"
    )
