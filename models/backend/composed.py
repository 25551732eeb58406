"""PyTensor's elementwise operations, by name, in the interpreter's instructions."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from .interpreter import Do
from .tape import Slots, Tape

# `Tape.apply`.
type Record = Callable[..., Slots]

DIRECT = {"Sub": Do.SUBTRACT, "TrueDiv": Do.DIVIDE, "Pow": Do.POWER, "LT": Do.LESS, "EQ": Do.EQUAL}
DIRECT |= {"LE": Do.AT_MOST, "Exp": Do.EXP, "Expm1": Do.EXPM1, "Sqrt": Do.SQRT, "Tanh": Do.TANH}
DIRECT |= {"Sigmoid": Do.SIGMOID, "Softplus": Do.SOFTPLUS, "GammaLn": Do.GAMMALN}
DIRECT |= {"Erf": Do.ERF, "Erfc": Do.ERFC}
# Past this, erfc soon underflows, and the series for erfcx has 15 digits in so many terms.
FAR_TAIL, TAIL_TERMS = 18.0, 8


def _negative(f: Record, a: Slots) -> Slots:
    return f(Do.MULTIPLY, a, -1.0)


def _is_nan(f: Record, a: Slots) -> Slots:
    return f(Do.EQUAL, f(Do.EQUAL, a, a), 0.0)


def _sign(f: Record, a: Slots) -> Slots:
    return f(Do.SUBTRACT, f(Do.LESS, 0.0, a), f(Do.LESS, a, 0.0))


def _second_if(f: Record, is_better: Slots, a: Slots, b: Slots) -> Slots:
    """Not a number wins, whichever of the two it is."""
    return f(Do.SELECT, f(Do.ADD, is_better, _is_nan(f, b)), b, a)


def _erfcx(f: Record, a: Slots) -> Slots:
    """exp(a²) erfc(a), or in the tail (1 − w + 3w² − 15w³ …) / (a √π) with w = 1 / 2a²."""
    is_far = f(Do.LESS, FAR_TAIL, a)
    near, far = f(Do.SELECT, is_far, 0.0, a), f(Do.DIVIDE, 1.0, f(Do.SELECT, is_far, a, 1.0))
    w, series = f(Do.MULTIPLY, f(Do.MULTIPLY, far, far), -0.5), f(Do.ADD, 0.0, 1.0)
    for k in range(TAIL_TERMS, 0, -1):
        series = f(Do.ADD, f(Do.MULTIPLY, f(Do.MULTIPLY, w, 2.0 * k - 1), series), 1.0)
    tail = f(Do.MULTIPLY, f(Do.MULTIPLY, series, far), 1 / math.sqrt(math.pi))
    product = f(Do.MULTIPLY, f(Do.EXP, f(Do.MULTIPLY, near, near)), f(Do.ERFC, near))
    return f(Do.SELECT, is_far, tail, product)


def _log1mexp(f: Record, a: Slots) -> Slots:
    """log(1 − exp(a)), in whichever form keeps its digits (Mächler, 2012)."""
    far, near = f(Do.LOG1P, _negative(f, f(Do.EXP, a))), f(Do.LOG, _negative(f, f(Do.EXPM1, a)))
    return f(Do.SELECT, f(Do.LESS, a, -math.log(2)), far, near)


# From a function that records, and the operands. True is 1 and false is 0.
COMPOSED: dict[str, Any] = {
    "Add": lambda f, *x: reduce(partial(f, Do.ADD), x),
    "Mul": lambda f, *x: reduce(partial(f, Do.MULTIPLY), x),
    "Neg": _negative,
    "Sqr": lambda f, a: f(Do.MULTIPLY, a, a),
    "Reciprocal": lambda f, a: f(Do.DIVIDE, 1.0, a),
    "Identity": lambda f, a: a,
    "Second": lambda f, a, b: np.broadcast_arrays(a, b)[1],
    "GT": lambda f, a, b: f(Do.LESS, b, a),
    "GE": lambda f, a, b: f(Do.AT_MOST, b, a),
    "NEQ": lambda f, a, b: f(Do.EQUAL, f(Do.EQUAL, a, b), 0.0),
    "AND": lambda f, *x: reduce(partial(f, Do.MULTIPLY), x),
    "OR": lambda f, *x: f(Do.LESS, 0.0, reduce(partial(f, Do.ADD), x)),
    "Invert": lambda f, a: f(Do.EQUAL, a, 0.0),
    "IsNan": _is_nan,
    "IsInf": lambda f, a: f(Do.EQUAL, COMPOSED["Abs"](f, a), np.inf),
    "Sign": lambda f, a: f(Do.SELECT, _is_nan(f, a), a, _sign(f, a)),
    "Abs": lambda f, a: f(Do.MULTIPLY, a, _sign(f, a)),
    "Maximum": lambda f, a, b: _second_if(f, f(Do.LESS, a, b), a, b),
    "Minimum": lambda f, a, b: _second_if(f, f(Do.LESS, b, a), a, b),
    "Clip": lambda f, a, low, high: f(
        Do.SELECT, f(Do.LESS, a, low), low, f(Do.SELECT, f(Do.LESS, high, a), high, a)
    ),
    "Erfcx": _erfcx,
    "Log1mexp": _log1mexp,
}


def times_logarithm(f: Record, a: Slots, logarithm: Slots) -> Slots:
    """0 where `a` is, whatever the logarithm. If that is finite, it is still the slope in `a`."""
    is_lost = f(Do.MULTIPLY, f(Do.EQUAL, a, 0.0), _is_nan(f, f(Do.SUBTRACT, logarithm, logarithm)))
    return f(Do.MULTIPLY, a, f(Do.SELECT, is_lost, 0.0, logarithm))


# A probability near 0 or 1 has lost the digits that its logarithm needs. PyTensor rewrites that in
# a user's graph. These two do so in swirlmc's own, which are spared the second that it takes.


def log(tape: Tape, a: Slots) -> Slots:
    do, inner = tape.operands_of(a, Do.EXP, Do.SIGMOID, Do.SUBTRACT, Do.ERFC)
    if do == Do.ERFC and tape.is_literal:
        return _log_erfc(tape.apply, inner[0], a)
    if do == Do.EXP:
        return inner[0]
    if do == Do.SIGMOID:
        return _log_of_one_less(tape.apply, _negative(tape.apply, inner[0]))
    is_one_less = do == Do.SUBTRACT and (tape.memory[inner[0]] == 1).all()
    if is_one_less and (logit := tape.operands_of(inner[1], Do.SIGMOID)[1]):
        return _log_of_one_less(tape.apply, logit[0])
    return tape.apply(Do.LOG, a)


def log1p(tape: Tape, a: Slots) -> Slots:
    do, factors = tape.operands_of(a, Do.MULTIPLY)
    is_negated = do and (tape.memory[factors[1]] == -1).all()
    if is_negated and (logit := tape.operands_of(factors[0], Do.SIGMOID)[1]):
        return _log_of_one_less(tape.apply, logit[0])
    return tape.apply(Do.LOG1P, a)


def _log_erfc(f: Record, a: Slots, erfc: Slots) -> Slots:
    """PyTensor mends this one's slope only after differentiating, which the tape does itself."""
    far = f(Do.SUBTRACT, f(Do.LOG, _erfcx(f, a)), f(Do.MULTIPLY, a, a))
    return f(Do.SELECT, f(Do.LESS, FAR_TAIL, a), far, f(Do.LOG, erfc))


def _log_of_one_less(f: Record, logit: Slots) -> Slots:
    return _negative(f, f(Do.SOFTPLUS, logit))
