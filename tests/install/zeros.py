"""Calls C functions with every argument 0, which each must refuse. Usage: LIBRARY FUNCTION..."""

import ctypes
import sys

TEXTS = {"ecphor_message", "ecphor_version", "ecphor_isa"}

library = ctypes.CDLL(sys.argv[1])
functions = set(sys.argv[2:]) - TEXTS
zeros = [ctypes.c_void_p()] * 12
accepted = [name for name in functions if getattr(library, name)(*zeros) == 0]
assert functions
assert not accepted, accepted
