import os
import sys

# `python -m` puts the working folder first, where a project's `pickle.py` would be run in place of Python's.
if sys.path[0] == os.getcwd():  # noqa: PTH109
    del sys.path[0]

from unstale.cli import start

start()
