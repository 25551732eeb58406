"""The one compiled function that evaluates every model: a loop over instructions on vectors.

An instruction is a row of integers: its operation, its rows and columns, and then where the result
and three operands lie in memory, each as (start, step between rows, step between columns). A step
between columns is 1, or 0 for a number that is repeated. `tape.py` writes the instructions.
"""

import math
from enum import IntEnum, auto
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types

from .elementary import IN_ORDER, digamma, exp, gammaln, inlined, log, log1p
from .pointers import BYTES, FLOATS, INTEGERS, call, dot, floats_at, integers_at

WIDTH = 15


class Do(IntEnum):
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    # a b + c, where the product is 0 if a is, even if b is not a number.
    CHAIN = auto()
    POWER = auto()
    LESS = auto()
    AT_MOST = auto()
    EQUAL = auto()
    SELECT = auto()
    COPY = auto()
    EXP = auto()
    EXPM1 = auto()
    LOG = auto()
    LOG1P = auto()
    SQRT = auto()
    SIGMOID = auto()
    SOFTPLUS = auto()
    TANH = auto()
    ERF = auto()
    ERFC = auto()
    GAMMALN = auto()
    DIGAMMA = auto()
    # These two update their result: by the operands' product, or to the operand if that is larger.
    ADD_PRODUCT = auto()
    KEEP_LARGEST = auto()
    # For these three, the last operand starts in the table of integers.
    GATHER = auto()
    SCATTER = auto()
    KERNEL = auto()


@inlined  # type: ignore[untyped-decorator]
def _row(place: Any, row: int, n: int, memory: int, spare: int) -> Any:
    """An operand's row as `n` numbers side by side. A repeated one is written out in `spare`."""
    own = floats_at(memory + BYTES * (place[0] + row * place[1]))
    if place[2]:
        return own
    copies, value = floats_at(spare), own[0]
    for i in range(n):
        copies[i] = value
    return copies


@inlined  # type: ignore[untyped-decorator]
def _with_number(do: int, n: int, out: Any, a: Any, b: float) -> None:
    """The commonest operations, where the second operand is one number."""
    if do == Do.ADD:
        for i in range(n):
            out[i] = a[i] + b
    elif do == Do.SUBTRACT:
        for i in range(n):
            out[i] = a[i] - b
    else:
        for i in range(n):
            out[i] = a[i] * b


@inlined  # type: ignore[untyped-decorator]
def _from_library(do: int, a: float, b: float) -> Any:
    """The rare operations, for which a call to the C library is quick enough."""
    if do == Do.POWER:
        return a**b
    if do == Do.TANH:
        return math.tanh(a)
    if do == Do.ERF:
        return math.erf(a)
    return math.erfc(a) if do == Do.ERFC else np.expm1(a)


@inlined  # type: ignore[untyped-decorator]
def _elementwise(do: int, n: int, out: Any, a: Any, b: Any, c: Any) -> None:
    if do == Do.MULTIPLY:
        for i in range(n):
            out[i] = a[i] * b[i]
    elif do == Do.ADD:
        for i in range(n):
            out[i] = a[i] + b[i]
    elif do == Do.CHAIN:
        for i in range(n):
            product = a[i] * b[i]
            out[i] = (product if a[i] != 0 else 0.0) + c[i]
    elif do == Do.SUBTRACT:
        for i in range(n):
            out[i] = a[i] - b[i]
    elif do == Do.DIVIDE:
        for i in range(n):
            out[i] = a[i] / b[i]
    elif do == Do.COPY:
        for i in range(n):
            out[i] = a[i]
    elif do == Do.ADD_PRODUCT:
        for i in range(n):
            out[i] += a[i] * b[i]
    elif do == Do.SELECT:
        for i in range(n):
            yes, no = b[i], c[i]
            out[i] = yes if a[i] != 0 else no
    elif do == Do.LESS:
        for i in range(n):
            out[i] = 1.0 if a[i] < b[i] else 0.0
    elif do == Do.AT_MOST:
        for i in range(n):
            out[i] = 1.0 if a[i] <= b[i] else 0.0
    elif do == Do.EQUAL:
        for i in range(n):
            out[i] = 1.0 if a[i] == b[i] else 0.0
    elif do == Do.SQRT:
        for i in range(n):
            out[i] = np.sqrt(a[i])
    elif do == Do.EXP:
        for i in range(n):
            out[i] = exp(a[i])
    elif do == Do.LOG:
        for i in range(n):
            out[i] = log(a[i])
    elif do == Do.LOG1P:
        for i in range(n):
            out[i] = log1p(a[i])
    elif do == Do.SIGMOID:
        for i in range(n):
            out[i] = 1 / (1 + exp(-a[i]))
    elif do == Do.SOFTPLUS:
        for i in range(n):
            out[i] = (a[i] if a[i] > 0 else 0.0) + log1p(exp(-abs(a[i])))
    elif do == Do.GAMMALN:
        for i in range(n):
            out[i] = gammaln(a[i])
        for i in range(n):
            if a[i] < 0 or a[i] == np.inf:
                out[i] = math.lgamma(a[i]) if abs(a[i]) < np.inf else a[i]
    elif do == Do.DIGAMMA:
        for i in range(n):
            out[i] = digamma(a[i] if a[i] >= 0 else 1 - a[i])
        for i in range(n):
            if a[i] < 0:
                out[i] -= np.pi / math.tan(np.pi * (a[i] - np.rint(a[i])))
    else:
        for i in range(n):
            out[i] = _from_library(do, a[i], b[i])


@inlined  # type: ignore[untyped-decorator]
def _scatter(n: int, values: Any, slots: Any, a: Any) -> None:
    """A run of one slot is summed first, since each addition to memory would wait for the last."""
    total = 0.0
    for i in range(n):
        total += a[i]
        if i == n - 1 or slots[i + 1] != slots[i]:
            values[slots[i]] += total
            total = 0.0


def _run(size: int, point: Any, rest: Any, first: Any, header: Any) -> int:
    """Run a program at `point`, and give its `first` output and the `rest`.

    These are the arguments and statuses of nutpie's log density, with its gradient as the rest.
    """
    code, count, integers, memory = header[0], header[1], header[2], header[3]
    spare, longest, result, results = header[4], BYTES * header[5], header[6], header[7]
    values = floats_at(memory)
    for i in range(size):
        values[i] = point[i]
    for at in range(code, code + BYTES * WIDTH * count, BYTES * WIDTH):
        step = integers_at(at)
        do, n, table = step[0], step[2], integers + BYTES * step[12]
        for row in range(step[1]):
            out = floats_at(memory + BYTES * (step[3] + row * step[4]))
            a = _row(integers_at(at + 6 * BYTES), row, n, memory, spare)
            if step[11] == 0 and do <= Do.MULTIPLY:
                _with_number(do, n, out, a, values[step[9] + row * step[10]])
                continue
            b = _row(integers_at(at + 9 * BYTES), row, n, memory, spare + longest)
            if do == Do.GATHER:
                for i in range(n):
                    out[i] = values[integers_at(table)[i]]
            elif do == Do.SCATTER:
                _scatter(n, values, integers_at(table), a)
            elif do == Do.KERNEL:
                if call(integers_at(table)[0], memory, table + BYTES) != 1:
                    first[0] = np.nan
                    return 1
            elif do == Do.KEEP_LARGEST:
                for i in range(n):
                    if a[i] > out[i * step[5]] or a[i] != a[i]:
                        out[i * step[5]] = a[i]
            elif step[5] == 0:
                out[0] += dot(a, b, n)
            else:
                c = _row(integers_at(at + 12 * BYTES), row, n, memory, spare + 2 * longest)
                _elementwise(do, n, out, a, b, c)
    first[0], faults = values[result], 0
    for i in range(results - 1):
        rest[i] = values[result + 1 + i]
        faults += not abs(rest[i]) < np.inf
    return 3 if faults else 0 if abs(first[0]) < np.inf else 4


def _copy(size: int, count: int, point: Any, out: Any, header: Any) -> int:
    for i in range(size):
        out[i] = point[i]
    return 0


@cache
def interpreter() -> Any:
    """Compiled on a machine's first fit, and loaded from Numba's cache from then on."""
    signature = types.int64(types.int64, FLOATS, FLOATS, FLOATS, INTEGERS)
    return numba.cfunc(signature, cache=True, fastmath=IN_ORDER, error_model="numpy")(_run)


@cache
def copier() -> Any:
    """What nutpie calls to record a draw: it keeps the point as it is."""
    signature = types.int64(types.int64, types.int64, FLOATS, FLOATS, INTEGERS)
    return numba.cfunc(signature, cache=True)(_copy)
