"""What the Python drivers share. Jobs leave their marks as files in the current
directory, so that the server sees the application's traffic alone."""

import contextlib
import os
import subprocess
import sys
import time

PORT = int(os.environ["PORT"])
URL = f"redis://127.0.0.1:{PORT}/0"
PATIENCE = 40


def mark(name):
    with open(name, "a") as file:
        file.write("x")
    return marks(name)


def marks(name):
    return os.path.getsize(name) if os.path.exists(name) else 0


def check(what, holds):
    if not holds:
        sys.exit(f"failed: {what}")


def wait_until(what, holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        check(what, time.monotonic() < deadline)
        time.sleep(0.1)


@contextlib.contextmanager
def worker(*arguments):
    """Runs a Python module for the length of a block, and expects it to end well on SIGTERM."""
    process = subprocess.Popen([sys.executable, "-m", *arguments])
    try:
        yield process
        process.terminate()
        check("the worker ends", process.wait(PATIENCE) == 0)
    finally:
        process.kill()
