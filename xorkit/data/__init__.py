"""The XOR samples, generated clouds of points, and readers for the user's own files."""

from xorkit.data.record import read_record
from xorkit.data.samples import XOR_LABELS, XOR_POINTS, moons, noisy_xor, rings
from xorkit.data.table import read_points, read_table

__all__ = [
    "XOR_LABELS",
    "XOR_POINTS",
    "moons",
    "noisy_xor",
    "read_points",
    "read_record",
    "read_table",
    "rings",
]
