"""A `Summary` pickled by the first release looks for its class here."""

from xorkit.blackbox import Summary

__all__ = ["Summary"]
