from .preparing import Prepared as Prepared, prepare as prepare
