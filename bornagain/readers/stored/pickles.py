"""Pickle and joblib files, read without running them.

A pickle is a program for a stack machine that can import and call anything. This machine has no
means to do either: a global, and the result of calling one, is a `Record` that keeps the name.
"""

import io
import math
import pickletools
from typing import Any

from bornagain.readers.limits import within_limit
from bornagain.readers.stored.records import Record, as_dtype, checked_shape, make_array, plain

_LITERALS = {
    *("INT", "BININT", "BININT1", "BININT2", "LONG", "LONG1", "LONG4", "FLOAT", "BINFLOAT"),
    *("STRING", "BINSTRING", "SHORT_BINSTRING", "BINBYTES", "SHORT_BINBYTES", "BINBYTES8"),
    *("UNICODE", "BINUNICODE", "SHORT_BINUNICODE", "BINUNICODE8", "BYTEARRAY8", "NONE"),
}


def read_pickle(content: bytes) -> Any:
    return _PickleDecoder(io.BytesIO(content)).run()


class _PickleDecoder:
    def __init__(self, file: io.BytesIO, n_steps: int = 0) -> None:
        self.file = file
        self.n_steps = n_steps
        self.stack: list[Any] = []
        self.marks: list[int] = []
        self.memo: dict[int, Any] = {}

    def run(self) -> Any:
        for opcode, argument, _ in pickletools.genops(self.file):
            self._spend(1)
            if opcode.name in _LITERALS:
                self.stack.append(argument)
            elif not (self._shuffle(opcode.name, argument) or self._collect(opcode.name)):
                self._construct(opcode.name, argument)
        (result,) = self.stack
        return result

    def _spend(self, n_steps: int) -> None:
        self.n_steps = within_limit(self.n_steps + n_steps, "stored values outside arrays")

    def _charge_for_decoding(self, parts: Any) -> None:
        """Many records can share one long list or text, and each would make its own copy."""
        for part in parts[:5] if isinstance(parts, tuple) else ():
            if isinstance(part, list | str):
                self._spend(len(part) // 32 if isinstance(part, str) else len(part))

    def _take(self, count: int | None = None) -> list[Any]:
        """Pop the top values, by default all since the last mark."""
        start = self.marks.pop() if count is None else len(self.stack) - count
        if start < 0:
            raise ValueError("a value is missing")
        taken = self.stack[start:]
        del self.stack[start:]
        return taken

    def _shuffle(self, opcode: str, argument: Any) -> bool:
        """Carry out an opcode that only moves values about, if this is one."""
        match opcode:
            case "MEMOIZE":
                self.memo[len(self.memo)] = self.stack[-1]
            case "GET" | "BINGET" | "LONG_BINGET":
                self.stack.append(self.memo[argument])
            case "PUT" | "BINPUT" | "LONG_BINPUT":
                self.memo[argument % 2**32] = self.stack[-1]
            case "MARK":
                self.marks.append(len(self.stack))
            case "POP":
                self._take(None if self.marks[-1:] == [len(self.stack)] else 1)
            case "POP_MARK":
                self._take()
            case "DUP":
                self.stack.append(self.stack[-1])
            case _:
                return opcode in ("PROTO", "FRAME", "STOP", "READONLY_BUFFER")
        return True

    def _collect(self, opcode: str) -> bool:
        """Carry out an opcode that makes one of Python's own values, if this is one.

        Sets are kept as lists, and only text and small integers are kept as keys: hashing a tuple
        that holds another twice, which holds another twice, and so on, would never end.
        """
        match opcode:
            case "NEWTRUE" | "NEWFALSE":
                self.stack.append(opcode == "NEWTRUE")
            case "EMPTY_TUPLE":
                self.stack.append(())
            case "TUPLE" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                self.stack.append(tuple(self._take(int(opcode[5:]) if opcode[5:] else None)))
            case "EMPTY_LIST" | "EMPTY_SET":
                self.stack.append([])
            case "LIST" | "FROZENSET":
                self.stack.append(self._take())
            case "EMPTY_DICT":
                self.stack.append({})
            case "DICT":
                self.stack.append(_pairs(self._take()))
            case "APPEND" | "APPENDS" | "ADDITEMS":
                items = self._take(1 if opcode == "APPEND" else None)
                if isinstance(self.stack[-1], list):
                    self.stack[-1].extend(items)
            case "SETITEM" | "SETITEMS":
                items = self._take(2 if opcode == "SETITEM" else None)
                if isinstance(self.stack[-1], dict):
                    self.stack[-1].update(_pairs(items))
            case _:
                return False
        return True

    def _construct(self, opcode: str, argument: Any) -> None:
        match opcode:
            case "GLOBAL":
                self.stack.append(_global(*argument.split(" ", 1)))
            case "STACK_GLOBAL":
                self.stack.append(_global(*self._take(2)))
            case "REDUCE" | "NEWOBJ" | "NEWOBJ_EX":
                callee, args = self._take(3 if opcode == "NEWOBJ_EX" else 2)[:2]
                self.stack.append(_call(callee, args))
                self._charge_for_decoding(args)
            case "BUILD":
                state, record = self.stack.pop(), self.stack[-1]
                if isinstance(record, dict):  # an OrderedDict's attributes are not its items
                    return
                if not isinstance(record, Record):
                    raise ValueError("a state belongs to no object")
                record.state = state
                self._charge_for_decoding(state)
                if record.kind == "joblib.NumpyArrayWrapper":
                    record.args = (self._inline_array(record),)
            case _:
                raise ValueError(f"no model is saved with the pickle opcode {opcode}")

    def _inline_array(self, wrapper: Record) -> Any:
        """joblib writes an array straight into the stream, after the object that describes it."""
        dtype, shape = as_dtype(wrapper["dtype"]), checked_shape(wrapper["shape"])
        if dtype.hasobject:
            inner = _PickleDecoder(self.file, self.n_steps)
            array = plain(inner.run())
            self.n_steps = inner.n_steps
            return array
        if wrapper.has("numpy_array_alignment_bytes"):
            self.file.read(self.file.read(1)[0])
        data = self.file.read(math.prod(shape) * dtype.itemsize)
        return make_array(data, dtype, shape, wrapper.text("order"))


def _pairs(items: list[Any]) -> dict[str | int, Any]:
    pairs = zip(items[::2], items[1::2], strict=True)
    return {
        key: value
        for key, value in pairs
        if isinstance(key, str) or (type(key) is int and abs(key) < 2**31)
    }


def _global(module: Any, name: Any) -> Record:
    if not all(isinstance(part, str) and len(part) < 1000 for part in (module, name)):
        raise ValueError("a class has no name")
    return Record(module, name)


def _call(callee: Any, args: Any) -> Record | dict[str | int, Any]:
    if not (isinstance(callee, Record) and isinstance(args, tuple)):
        raise ValueError("an object has no class")
    if callee.name == "_reconstructor":  # how protocols 0 and 1 make an object
        callee = args[0]
    if callee.kind in ("collections.OrderedDict", "collections.defaultdict"):
        return {}  # whose items follow
    if callee.kind == "dill._load_type":  # also in joblib's files, once dill has been imported
        return _global("builtins", *args)
    return Record(callee.module, callee.name, args)
