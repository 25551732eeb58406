"""Files in; validated, immutable data sets out. Nothing here imports PyMC."""

from .datasets import load_dataset
from .errors import SwirlError, SwirlWarning
from .files import write_csv
from .lists.dataset import Lists
from .lists.options import ReadOptions
from .lists.reader import read_lists
from .lists.suggestions import suggest_corrections
from .tables import Table, read_table

__all__ = [
    "Lists",
    "ReadOptions",
    "SwirlError",
    "SwirlWarning",
    "Table",
    "load_dataset",
    "read_lists",
    "read_table",
    "suggest_corrections",
    "write_csv",
]
