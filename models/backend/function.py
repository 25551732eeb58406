"""A PyTensor graph as a function of one flat vector, ready at once for any data.

The graph is recorded for the interpreter, so nothing is compiled for a model or a study. A graph
with an operation that the interpreter lacks is compiled by PyTensor instead, with a warning.
"""

import ctypes
import math
import threading
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from pymc.pytensorf import rewrite_pregrad
from pytensor.graph import clone_replace, graph_replace

from ...data import SwirlWarning
from ...data.arrays import Floats
from .assembly import assembled
from .interpreter import Do, interpreter
from .pointers import BYTES
from .tape import LINE, Tape, split
from .translation import Translation, Varying

type Shape = tuple[int, ...]

# nutpie crashes if warm-up stops where a slope has rounded to 0.
LEAST_SLOPE = 1e-150
_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, *[ctypes.c_void_p] * 4)


@dataclass(frozen=True)
class Callback:
    """A C function with the arguments of `interpreter`, for one thread at a time."""

    address: int
    header: int
    # Never read: it keeps the memory at those addresses from being freed.
    owned: Any


class Function:
    """`inputs` gives each input's shape. Outputs are joined into one vector, and have `shapes`.

    With `gradient`, the one output is a log density, and its gradient follows it. That may be left
    at 0 in the coordinates that are `held`. Graphs that are not `vouched` for are first put into
    stable forms by PyTensor, as PyMC's are, and keep their checks of parameters.
    """

    def __init__(
        self,
        inputs: Mapping[Any, Shape],
        outputs: Sequence[Any],
        *,
        gradient: bool = False,
        held: Any = False,
        vouched: bool = False,
    ) -> None:
        self.size = sum(map(math.prod, inputs.values()))
        graphs = [pt.as_tensor(output) for output in outputs]
        if not vouched:
            inputs, graphs = _stabilised(inputs, graphs)
        try:
            self._program: Any = _Recorded(inputs, graphs, gradient, held, vouched, self.size)
        except NotImplementedError as lacking:
            warnings.warn(
                f"swirlmc has no fast form of {lacking}, so PyTensor compiles this model. The "
                "results are the same, but they take longer, and the chains share one core.",
                SwirlWarning,
                stacklevel=1,
            )
            self._program = _Compiled(inputs, graphs, gradient, self.size)
        self.shapes: list[Shape] = self._program.shapes
        self._own = self.callback()
        self._call = _SIGNATURE(self._own.address)

    @property
    def is_recorded(self) -> bool:
        return isinstance(self._program, _Recorded)

    def callback(self) -> Callback:
        """One with working memory of its own."""
        callback: Callback = self._program.callback()
        return callback

    def __call__(self, points: Floats) -> Floats:
        """At one point, or at each row of a matrix."""
        points = np.ascontiguousarray(points, float)
        count = int(sum(map(math.prod, self.shapes)))
        results = np.full((*points.shape[:-1], count), np.nan)
        point, result = points.ctypes.data, results.ctypes.data
        for _ in range(math.prod(points.shape[:-1])):
            self._call(self.size, point, result + BYTES, result, self._own.header)
            point, result = point + BYTES * self.size, result + BYTES * count
        return results


def evaluate(outputs: Sequence[Any], inputs: Mapping[Any, Any] | None = None) -> list[Any]:
    """Graphs at one point, without the second or so that PyTensor takes to compile one."""
    return Translation(Tape(0)).values([pt.as_tensor(output) for output in outputs], inputs or {})


def _stabilised(inputs: Mapping[Any, Shape], outputs: list[Any]) -> tuple[dict[Any, Shape], Any]:
    """A copy, after the rewrites by which PyMC turns log(1 + exp(x)) and the like into safe forms.

    Its inputs have no ancestors, so the rewrites cannot reach behind them.
    """
    fresh = {variable: variable.type() for variable in inputs}
    # The rewrites work in place, and must leave the model's own graph alone.
    copies = clone_replace(graph_replace(outputs, fresh, strict=False))
    shapes = {fresh[variable]: shape for variable, shape in inputs.items()}
    with np.errstate(all="ignore"):
        return shapes, list(rewrite_pregrad(copies))


class _Recorded:
    def __init__(
        self,
        inputs: Mapping[Any, Shape],
        outputs: list[Any],
        gradient: bool,
        held: Any,
        vouched: bool,
        size: int,
    ) -> None:
        tape = Tape(size, is_literal=not vouched)
        translation = Translation(tape)
        given = zip(inputs, map(Varying, split(tape.inputs, list(inputs.values()))), strict=True)
        found = [translation.slots(x) for x in translation.values(outputs, dict(given))]
        with np.errstate(all="ignore"):
            if gradient:
                slopes = tape.apply(Do.ADD, tape.gradient(found[0]), LEAST_SLOPE)
                found = [found[0], np.where(held, tape.constant(0.0), slopes)]
        self.shapes = [slots.shape for slots in found]
        self._result = tape.side_by_side(np.concatenate([slots.ravel() for slots in found]))
        self._code, self._integers = assembled(tape, self._result)
        self._memory = tape.memory[: tape.size]

    def callback(self) -> Callback:
        longest = LINE * (self._code[:, 2].max(initial=0) // LINE + 1)
        memory, spare = _cache_aligned(self._memory), _cache_aligned(np.empty(3 * longest))
        header = [self._code.ctypes.data, len(self._code), self._integers.ctypes.data]
        header += [memory.ctypes.data, spare.ctypes.data, int(longest)]
        table = np.array([*header, self._result[0], len(self._result)], np.int64)
        return Callback(interpreter().address, table.ctypes.data, (self, memory, spare, table))


def _cache_aligned(values: Floats) -> Floats:
    """A copy that is aligned to a line of the processor's cache."""
    room = np.empty(len(values) + LINE)
    copy = room[-room.ctypes.data // BYTES % LINE :][: len(values)]
    copy[:] = values
    return copy


class _Compiled:
    def __init__(
        self, inputs: Mapping[Any, Shape], outputs: list[Any], gradient: bool, size: int
    ) -> None:
        vector, parts, start = pt.vector(shape=(size,)), {}, 0
        for variable, shape in inputs.items():
            part = vector[start : (start := start + math.prod(shape))].reshape(shape)
            parts[variable] = variable.type.filter_variable(part.astype(variable.dtype))
        outputs = graph_replace(outputs, parts, strict=False)
        if gradient:
            slopes = pytensor.grad(outputs[0], vector, disconnected_inputs="ignore")
            outputs = [outputs[0], slopes + LEAST_SLOPE]
        with pytensor.config.change_flags(numba__fastmath=False):
            self._function = pm.compile([vector], outputs, on_unused_input="ignore")
        self._lock = threading.Lock()
        self.shapes = [tuple(x) for x in _shapes(outputs, vector, size)]

    def callback(self) -> Callback:
        def run(size: int, point: int, rest: int, first: int, _: Any) -> int:
            vector = np.frombuffer(ctypes.string_at(point, BYTES * size)).copy()
            with self._lock, np.errstate(all="ignore"):
                try:
                    flat = np.concatenate(self._function(vector), axis=None, dtype=float)
                except (ValueError, AssertionError, ArithmeticError):
                    # An exception cannot cross into C, which would take the last point's values.
                    flat = np.full(sum(map(math.prod, self.shapes)), np.nan)
            ctypes.memmove(first, flat.ctypes.data, BYTES)
            ctypes.memmove(rest, flat.ctypes.data + BYTES, flat.nbytes - BYTES)
            return 0 if np.isfinite(flat).all() else 3

        function = _SIGNATURE(run)
        return Callback(ctypes.cast(function, ctypes.c_void_p).value or 0, 0, function)


def _shapes(outputs: list[Any], vector: Any, size: int) -> Any:
    shapes = [output.shape for output in outputs]
    # The shapes alone are wanted, and 0 may fail a check.
    mode = pytensor.compile.get_mode("FAST_COMPILE").including("local_remove_all_assert")
    function = pytensor.function([vector], shapes, mode=mode, on_unused_input="ignore")
    with np.errstate(all="ignore"):
        return function(np.zeros(size))
