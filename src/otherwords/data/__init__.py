"""Reading, checking, splitting and fetching pairs. Only the names below are public."""

from otherwords.data.examples import Layout
from otherwords.data.public_data import fetch
from otherwords.data.quality_report import check
from otherwords.data.splits import split

__all__ = ["Layout", "check", "fetch", "split"]
