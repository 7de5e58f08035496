"""Reading, checking, splitting and fetching pairs. Only the names below are public."""

from otherwords.data.checking import check
from otherwords.data.examples import Layout
from otherwords.data.fetching import fetch
from otherwords.data.splits import split

__all__ = ["Layout", "check", "fetch", "split"]
