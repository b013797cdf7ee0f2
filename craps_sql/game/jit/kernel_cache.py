"""The compiled kernels on disk, each under the name of the code that it was made from."""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from enum import EnumType
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import serialize
from numba.core.caching import FunctionCache

from craps_sql.game.jit.kernels import KERNELS

_first_seen: dict[Callable[..., Any], str] = {}


class KernelCache(FunctionCache):  # type: ignore[misc]
    """A file for each compiled kernel, named for the code in memory and led by a checksum.

    Numba's own cache would miss an edit to another module, and raise at a broken file.
    """

    def __init__(
        self, entry: Callable[..., Any], function: Callable[..., Any], method: object
    ) -> None:
        super().__init__(entry)
        self.function, self.method = function, method
        self.prefix = f"{function.__name__}.{sys.implementation.cache_tag}"
        self.file: Path | None = None

    def load_overload(self, types: Any, context: Any) -> Any:
        """Numba calls this before each compile, and `save_overload` after it, under one lock."""
        context.refresh()
        self.file = None
        if code := _fingerprint(self.function):
            versions = (
                numba.__version__,
                np.__version__,
                self.method,
                context.codegen().magic_tuple(),
            )
            name = f"{self.prefix}.{code}.{_digest([versions, *map(_layout, types)])}.nbc"
            self.file = Path(self.cache_path, name)
            with suppress(Exception):  # whatever is wrong with the file, compiling cures it
                stored = self.file.read_bytes()
                if stored[:32] == sha256(stored[32:]).digest():
                    return self._impl.rebuild(context, pickle.loads(stored[32:]))
        return None

    def save_overload(self, types: Any, result: Any) -> None:
        code = _fingerprint(self.function)
        if not (self.file and code and self._impl.check_cachable(result)):
            return
        data = serialize.dumps(self._impl.reduce(result))
        for old in self.file.parent.glob(f"{self.prefix}.*.nbc"):
            if old == self.file or code not in old.name:
                with suppress(OSError):
                    old.unlink()
        with suppress(OSError):
            self.file.parent.mkdir(parents=True, exist_ok=True)
            self.file.write_bytes(sha256(data).digest() + data)


def _digest(facts: object) -> str:
    return sha256(repr(facts).encode()).hexdigest()[:20]


def _layout(numba_type: Any) -> object:
    """The name of a named tuple's type leaves out the names of its fields."""
    if isinstance(numba_type, numba.types.BaseTuple):
        return getattr(numba_type, "fields", ()), [*map(_layout, numba_type.types)]
    return str(numba_type)


def _fingerprint(function: Callable[..., Any]) -> str | None:
    """Names all the code and constants that a kernel can reach, as this process has them.

    None if one has changed in memory, since Numba goes on using the parts that it compiled before.
    """
    reached, digests = [function], []

    def describe(value: Any, scope: dict[str, Any], names: tuple[str, ...] = ()) -> object:
        if isinstance(value, CodeType):
            names = value.co_names
            used = [describe(scope[name], {}, names) for name in names if name in scope]
            variables = value.co_varnames, value.co_argcount, value.co_flags
            return value.co_code, variables, names, describe(value.co_consts, scope), used
        if isinstance(value, ModuleType):
            ours = vars(value) if value.__name__.startswith("craps_sql") else {}
            return value.__name__, [describe(ours[n], {}, names) for n in names if n in ours]
        if isinstance(value, FunctionType):
            if value in KERNELS and value not in reached:
                reached.append(value)
            return value.__module__, value.__qualname__
        if isinstance(value, numba.extending._Intrinsic):
            return describe(value.__wrapped__.__code__, value.__wrapped__.__globals__)
        if isinstance(value, tuple):
            return getattr(value, "_fields", ()), [describe(each, scope) for each in value]
        if isinstance(value, EnumType):
            return repr(value.__members__)
        if isinstance(value, type) and issubclass(value, tuple):
            return getattr(value, "_fields", ()), getattr(value, "_field_defaults", {})
        if isinstance(value, np.ndarray):
            return value.dtype, value.shape, value.tobytes()
        return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)

    for each in reached:
        source: Any
        source, inline = KERNELS.get(each, (each, False))
        held = source.__defaults__, *(cell.cell_contents for cell in source.__closure__ or ())
        digests.append(_digest([inline, describe((source.__code__, held), source.__globals__)]))
        if _first_seen.setdefault(each, digests[-1]) != digests[-1]:
            return None
    return _digest(digests)
