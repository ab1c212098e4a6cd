import os
import tty

import pytest

from instruments.clock import WallClock
from instruments.errors import InstrumentError
from instruments.link import SerialLink, read_before


def test_a_port_passes_every_byte_is_exclusive_and_reports_an_unplugging():
    master, slave = os.openpty()
    tty.setraw(slave)
    link, clock = SerialLink(os.ttyname(slave)), WallClock()
    with pytest.raises(InstrumentError, match="cannot open"):
        SerialLink(link.name)
    assert read_before(link, clock, clock.now_s() + 0.01) == b""
    os.write(master, bytes(range(256)))
    assert link.read(5) == bytes(range(256))
    os.close(master)
    with pytest.raises(InstrumentError, match="link failed"):
        link.read(5)
    link.close()
    os.close(slave)
