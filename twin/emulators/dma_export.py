"""An instrument that writes its export while it measures, in the layouts of two real ones."""

from itertools import count
from pathlib import Path

import numpy as np

from instruments.readings import Sweep
from twin.dma.specimen import SHAPE_MM
from twin.dma.tester import VirtualTester
from twin.plant import Process

BUFFER_BYTES = 512
"""Only whole buffers reach the file, so it usually ends in the middle of a number."""
ALIGNED_HEAD = (
    ("Index", "Ts", "f", "E'", 'E"', "tan_delta"),
    ("[#]", "[°C]", "[Hz]", "[MPa]", "[MPa]", "[]"),
)


def export(tester: VirtualTester, folder: Path) -> Process:
    """`aligned` is in Latin-1 and ends in a footer. `csv` begins with a byte-order mark and just stops."""
    is_aligned = tester.export_layout == "aligned"
    head = "".join(map(_aligned, ALIGNED_HEAD)) if is_aligned else "\ufefff,E_stor,E_loss,T\r\nHz, MPa, MPa, C\r\n"
    encoding = "latin-1" if is_aligned else "utf-8"
    for number in count(1):
        path, unwritten, written_rows = (
            folder / f"sweep{number}.{'txt' if is_aligned else 'csv'}",
            head.encode(encoding),
            0,
        )
        while (piece := (yield tester.pieces.get())) is not None:
            unwritten += _rows(piece, written_rows, is_aligned).encode(encoding)
            written_rows, whole = written_rows + len(piece), len(unwritten) // BUFFER_BYTES * BUFFER_BYTES
            _append(path, unwritten[:whole])
            unwritten = unwritten[whole:]
        _append(path, unwritten + (f"]1[sweep{number}".encode(encoding) if is_aligned else b""))


def _aligned(cells: tuple[str, ...]) -> str:
    return "".join(cell.rjust(14) for cell in cells) + "\n"


def _rows(piece: Sweep, first: int, is_aligned: bool) -> str:
    storage_mpa, tan_delta = piece.storage_n_mm / SHAPE_MM, np.tan(piece.phase_rad)
    columns = (
        piece.temperature_c,
        np.full(len(piece), piece.frequency_hz),
        storage_mpa,
        storage_mpa * tan_delta,
        tan_delta,
    )
    rows = enumerate(np.transpose(columns).tolist(), first)
    if is_aligned:
        return "".join(_aligned((str(index), *(f"{value:.5e}" for value in row))) for index, row in rows)
    return "".join(f"{hz:g},{stored:.7g},{lost:.7g},{at_c:.4f}\r\n" for _, (at_c, hz, stored, lost, _) in rows)


def _append(path: Path, data: bytes) -> None:
    with path.open("ab") as file:
        file.write(data)
