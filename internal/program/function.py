"""Serve one Python function to cbirlab, over the protocol of docs/protocol.md.

Run as: python -c THIS FILE:FUNCTION [KEYBOARD]. KEYBOARD is the file that a
debugger may read. It needs Python 3.9 or later, and NumPy.
"""

from __future__ import annotations

import sys

# With -c the working folder comes first, where a user's file could hide a module below.
sys.path[:] = [folder for folder in sys.path if folder]

import functools
import hashlib
import importlib.util
import inspect
import json
import os
import random
import time
import types
from collections.abc import Callable
from typing import Any, BinaryIO

np: Any = None  # imported with the function, so that its absence can be reported
ROOT = os.getcwd()
SITES = ("site-packages", "dist-packages")


class Refusal(Exception):
    """A mistake that needs no traceback. Its text is ours, so it may be stored."""


class NeedsRankings(BaseException):
    """A metric has reached for rankings, which are sent only on demand."""


class Fields(types.SimpleNamespace):
    """A JSON object. A dict would not do, since `values` is one of its methods."""

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __contains__(self, name: str) -> bool:
        return name in vars(self)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"there is no field {name}; the fields are {', '.join(vars(self))}")


class Answer(Fields):
    """What a metric scores."""

    def __getattr__(self, name: str) -> Any:
        if name == "rankings":
            raise NeedsRankings
        return super().__getattr__(name)


@functools.cache
def installed() -> list[tuple[str, bytes]]:
    """Return each installed distribution's folder and its list of files."""
    found = []
    for site in sys.path:
        if os.path.basename(site) in SITES and os.path.isdir(site):
            for name in sorted(os.listdir(site)):
                record = os.path.join(site, name, "RECORD")
                if name.endswith(".dist-info") and os.path.isfile(record):
                    with open(record, "rb") as file:
                        found.append((name, b"\n" + file.read()))
    return found


@functools.cache
def package_hash(top: str) -> str:
    """Hash the versions of the distributions that provide a top-level name.

    The recorded hashes of its Python files count too, since a package of one's
    own is often installed again under the same version.
    """
    starts = (top.encode() + b"/", top.encode() + b".")
    lines = []
    for name, record in installed():
        if any(b"\n" + start in record for start in starts):
            lines.append(name.encode())
            lines += sorted(x for x in record.splitlines() if x.startswith(starts) and b".py," in x)
    return hashlib.sha256(b"\n".join(lines)).hexdigest() if lines else ""


def current_hash(name: str) -> str:
    """Hash what a name such as "package numpy" or "file mine.py" stands for."""
    kind, _, rest = name.partition(" ")
    if kind == "package":
        return package_hash(rest)
    digest = hashlib.sha256()
    try:
        with open(os.path.join(ROOT, rest), "rb") as file:
            for block in iter(lambda: file.read(1 << 20), b""):
                digest.update(block)
    except OSError:
        return ""
    return digest.hexdigest()


def stamp(path: str) -> tuple[int, int] | None:
    if not os.path.isfile(path):
        return None
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


class Watcher:
    """Learns from Python's audit events which files the function reads."""

    def __init__(self) -> None:
        self.active = False
        self.seen: set[str] = set()
        self.fresh: dict[str, tuple[int, int] | None] = {}
        self.library = os.path.dirname(os.__file__) + os.sep
        sys.addaudithook(self.hear)

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self.active:
            return
        if event == "open":
            self.note(arguments[0], written=bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))
        elif event == "import":  # only an extension module comes with its path
            self.note(arguments[1], written=False)
        elif event == "os.rename":
            self.note(arguments[1], written=True)

    def note(self, name: object, written: bool) -> None:
        if not isinstance(name, (str, bytes, os.PathLike)):
            return
        path = os.path.abspath(os.fsdecode(name))
        folder, base = os.path.split(path)
        if os.path.basename(folder) == "__pycache__":
            path = os.path.join(os.path.dirname(folder), base.partition(".")[0] + ".py")
        if written:  # a log or a cache is the function's output
            self.fresh.pop(path, None)
        elif path not in self.seen and not path.startswith(("/proc/", "/sys/")):
            self.fresh[path] = stamp(path)
        self.seen.add(path)

    def report(self) -> dict[str, str]:
        """Return the hashes of what was read since the last report."""
        loaded = {}
        fresh, self.fresh = self.fresh, {}
        for path, stamp_when_read in fresh.items():
            parts = path.split(os.sep)
            if any(part.endswith((".dist-info", ".egg-info")) for part in parts):
                continue  # a library that looks for its plug-ins reads these of every package
            tops = [parts[i + 1].partition(".")[0] for i, part in enumerate(parts[:-1]) if part in SITES]
            if tops and package_hash(tops[-1]):
                loaded["package " + tops[-1]] = package_hash(tops[-1])
            elif (tops or not path.startswith(self.library)) and stamp_when_read and stamp(path):
                same_drive = os.path.splitdrive(path)[0] == os.path.splitdrive(ROOT)[0]
                name = "file " + (os.path.relpath(path, ROOT) if same_drive else path).replace(os.sep, "/")
                loaded[name] = current_hash(name) if stamp(path) == stamp_when_read else "edited while in use"
        return loaded


def load(target: str) -> Callable[..., Any]:
    global np
    try:
        np = importlib.import_module("numpy")
    except ModuleNotFoundError:
        raise Refusal(
            f"{os.path.basename(sys.executable)} has no NumPy; install it there (pip install numpy), "
            "or name another interpreter with the key python"
        ) from None
    place, _, name = target.rpartition(":")
    if place.endswith(".py"):
        path = os.path.abspath(place)
        if not os.path.isfile(path):
            raise Refusal(f"there is no file {place}; it is looked for in the config's folder, or in workdir")
        sys.path.insert(0, os.path.dirname(path))
        module = types.ModuleType(os.path.basename(path)[: -len(".py")])
        module.__file__ = path
        sys.modules.setdefault(module.__name__, module)
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec", dont_inherit=True)
        exec(code, vars(module))  # noqa: S102
    else:
        sys.path.insert(0, ROOT)
        module = importlib.import_module(place)
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        own = [key for key, x in vars(module).items() if inspect.isfunction(x) and x.__module__ == module.__name__]
        raise Refusal(f"{os.path.basename(place)} has no function {name}; it has {', '.join(own) or 'none'}")
    return function


def describe(function: Callable[..., Any]) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters.values()
    return {
        "any_name": any(p.kind == p.VAR_KEYWORD for p in parameters),
        "any_count": any(p.kind == p.VAR_POSITIONAL for p in parameters),
        "signature": [
            {"name": p.name, "default": "" if p.default is p.empty else repr(p.default), "positional": p.kind != p.KEYWORD_ONLY}
            for p in parameters
            if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
        ],
    }


def from_json(value: Any) -> Any:
    if isinstance(value, dict):
        return Fields(**{name: from_json(x) for name, x in value.items()})
    if not isinstance(value, list):
        return value
    if value and isinstance(value[0], (int, float)):
        return np.array(value)
    return [from_json(x) for x in value]


def read_request(head: dict[str, Any], requests: BinaryIO) -> Fields:
    request: Fields = from_json({name: x for name, x in head.items() if name not in ("id", "arrays", "call", "parameters")})
    request.parameters = head["parameters"]
    for header in head["arrays"]:
        array = np.empty(header["shape"], header["type"])
        if requests.readinto(array.reshape(-1).view(np.uint8)) != array.nbytes:  # type: ignore[attr-defined]
            sys.exit()
        if array.dtype.kind == "i":  # in 32 bits, rows * cells would overflow in silence
            array = array.astype(np.int64)
        *outer, name = header["name"].split(".")
        setattr(functools.reduce(getattr, outer, request), name, array)
    return request


def as_numbers(name: str, value: Any) -> Any:
    """Return an array, or else lists for JSON if the rows differ in length."""
    if isinstance(value, (list, tuple)) and len({len(row) for row in value if hasattr(row, "__len__")}) > 1:
        return [np.asarray(as_numbers(name, row)).tolist() for row in value]
    if isinstance(value, np.ndarray) and hasattr(value, "mask"):  # asarray would show what the mask hides
        value = value.astype(np.float64).filled(np.nan)
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise Refusal(f'bad answer: "{name}" must hold plain numbers, and is of type {type(value).__name__}')
    if array.dtype.name in ("int32", "int64", "float32", "float64"):
        return array.astype(array.dtype.name, order="C", copy=False)
    return array.astype(np.float64, order="C")


def write_answer(head: dict[str, Any], fields: dict[str, Any], answers: BinaryIO) -> None:
    arrays = {name: x for name, x in fields.items() if hasattr(x, "dtype")}
    head.update({name: x for name, x in fields.items() if name not in arrays})
    head["arrays"] = [{"name": name, "type": x.dtype.name, "shape": x.shape} for name, x in arrays.items()]
    answers.write(json.dumps(head).encode() + b"\n")
    answers.writelines(array.reshape(-1).view(np.uint8) for array in arrays.values())
    answers.flush()


def processor_time() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


class Server:
    """Calls the function, and the functions that its last answer holds."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.fitted: dict[str, Callable[..., Any]] = {}
        self.seconds = 0.0

    def timed(self, function: Callable[..., Any], /, *arguments: Any, **parameters: Any) -> Any:
        start = processor_time()
        result = function(*arguments, **parameters)
        self.seconds = processor_time() - start
        return result

    def answer(self, call: str, request: Fields) -> dict[str, Any]:
        if call in ("predict", "rank"):
            return {"values": as_numbers(call, self.timed(self.fitted[call], request.rows, request.columns))}
        self.fitted = {}
        random.seed(request.seed)
        np.random.seed(request.seed)
        if call == "score":
            return self.score(request)
        result = self.timed(self.function, request.seed if call == "generate" else request, **request.parameters)
        if not isinstance(result, dict):
            raise Refusal(f"bad answer: the function must return a dict of its answers by name, not a value of type {type(result).__name__}")
        self.fitted = {name: x for name, x in result.items() if callable(x)}
        fields = {str(name): as_numbers(name, x) for name, x in result.items() if x is not None and not callable(x)}
        for name in fields.keys() & {"id", "seconds", "arrays", "loaded", "error", "functions"}:
            raise Refusal(f'bad answer: it has the unknown field "{name}"')
        fields.update({name: x.item() for name, x in fields.items() if getattr(x, "ndim", 1) == 0})
        return {**fields, "functions": list(self.fitted)} if self.fitted else fields

    def score(self, request: Fields) -> dict[str, Any]:
        try:
            result = self.timed(self.function, Answer(**vars(request.answer)), request.truth, **request.parameters)
        except NeedsRankings:
            return {"needs": "rankings"}
        if isinstance(result, dict):
            if request.metric not in result:
                raise Refusal(f'bad answer: the function returned no number named "{request.metric}"')
            result = result[request.metric]
        numbers = np.asarray(as_numbers(request.metric, result))
        if numbers.ndim:
            return {"values": numbers}
        if np.isinf(numbers):
            raise Refusal("bad answer: the value is infinite")
        return {} if np.isnan(numbers) else {"value": numbers.item()}


def explain(error: BaseException) -> str:
    """Print the traceback from the user's first line on, and return where it ends.

    The exception's own text may hold a secret, so it is only printed.
    """
    import traceback

    if isinstance(error, Refusal):
        return str(error)
    trace = error.__traceback__
    while trace and (trace.tb_frame.f_globals is globals() or trace.tb_frame.f_globals.get("__package__") == "importlib"):
        trace = trace.tb_next
    traceback.print_exception(type(error), error, trace)
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(trace)]
    own = [place for place in places if place[0].startswith(os.path.dirname(places[0][0])) and not set(SITES) & set(place[0].split(os.sep))]
    if not own:
        return f"Python raised {type(error).__name__}"
    return f"Python raised {type(error).__name__} at {os.path.basename(own[-1][0])}, line {own[-1][1]}"


def main() -> None:
    # The protocol keeps the two pipes to itself. Whatever is printed, even from C,
    # goes to standard error.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    target, keyboard = (*sys.argv[1:], os.devnull)[:2]
    os.dup2(int(keyboard) if keyboard.isdigit() else os.open(keyboard, os.O_RDONLY), 0)
    if keyboard == os.devnull:
        sys.breakpointhook = lambda *_, **__: None
    sys.argv = [target.rpartition(":")[0]]

    watcher, server = Watcher(), None
    for line in requests:
        head = json.loads(line)
        call, reply = head.get("call", "fit"), {"id": head["id"]}
        try:
            watcher.active = True
            server = server or Server(load(target))
            if call == "describe":
                watcher.active = False
                fields = {**describe(server.function), "now": {name: current_hash(name) for name in head.get("names", [])}}
            else:
                fields = server.answer(call, read_request(head, requests))
            watcher.active = False
            reply.update(seconds=server.seconds, loaded=watcher.report())
        except Exception as error:  # noqa: BLE001
            fields = {"error": explain(error)}
        write_answer(reply, fields, answers)
        fields = {}  # or its arrays would stay in memory during the next fit


main()
