from .options import TableOptions as TableOptions
from .preparing import Prepared as Prepared, prepare as prepare
