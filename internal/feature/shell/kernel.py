"""Runs cells of Python in one namespace.

A cell is a line of JSON on standard input. What it prints is followed by the
mark given as the argument, and by a line of JSON that lists its figures.
"""

import sys

# The work folder joins the path later, so that a file named json.py cannot break this program.
sys.path = [folder for folder in sys.path if folder]

import ast
import base64
import importlib
import io
import json
import linecache
import os
import signal
import site
import traceback
import types
import warnings

MAX_FIGURES = 6


def run(code: str, name: str, scope: dict) -> None:
    """Runs a cell, and prints the value of its last expression."""
    linecache.cache[name] = (len(code), None, code.splitlines(True), name)
    tree = ast.parse(code, name)
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.Expr):
        tree.body.pop()
    exec(compile(tree, name, "exec"), scope)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), name, "eval"), scope)
        if value is not None:
            print(repr(value))


def show_error(error: BaseException) -> None:
    """Prints a traceback that starts in the cell."""
    frames = error.__traceback__
    while frames and not frames.tb_frame.f_code.co_filename.startswith("<cell"):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    if isinstance(error, ModuleNotFoundError):
        print("install_packages can install it.")


def draw(figures: list) -> None:
    """Adds the open figures to the list as PNG, and closes them."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if not pyplot:
        return
    try:
        numbers = pyplot.get_fignums()
        if len(numbers) > MAX_FIGURES:
            print(f"Only the first {MAX_FIGURES} figures are shown.")
        for number in numbers[:MAX_FIGURES]:
            image = io.BytesIO()
            pyplot.figure(number).savefig(image, format="png", bbox_inches="tight")
            figures.append(base64.b64encode(image.getvalue()).decode())
    finally:
        pyplot.close("all")


def see_packages() -> None:
    """Makes packages that were installed since the start importable."""
    folder = site.getusersitepackages()
    if folder not in sys.path and os.path.isdir(folder):
        sys.path.insert(1, folder)
        site.addsitedir(folder)
    importlib.invalidate_caches()


def main() -> None:
    mark = b"\0" + sys.argv.pop().encode()
    cells, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(1, 2)
    warnings.filterwarnings("ignore", ".*non-(interactive|GUI)")
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    sys.path.insert(0, "")
    pid = os.getpid()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number, line in enumerate(cells, 1):
        figures: list = []
        see_packages()
        for step in (lambda: run(json.loads(line), f"<cell {number}>", vars(module)), lambda: draw(figures)):
            try:
                try:
                    signal.signal(signal.SIGINT, signal.default_int_handler)
                    step()
                finally:
                    signal.signal(signal.SIGINT, signal.SIG_IGN)
            except BaseException as error:
                show_error(error)
            if os.getpid() != pid:  # the cell forked, and only the parent answers
                os._exit(0)
        replies.write(mark + json.dumps(figures).encode() + b"\n")
        replies.flush()


main()
