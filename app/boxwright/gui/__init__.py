"""The window. It knows no model: it draws traces and edits documents."""

import os

# To ask the driver for errors after every call makes it wait for its other threads.
os.environ.setdefault("PYOPENGL_ERROR_CHECKING", "false")
