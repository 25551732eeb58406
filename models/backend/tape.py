"""Recording arithmetic as the interpreter's instructions, and differentiating it in reverse.

A recorded array is an array of *slots*: the place in memory of each of its numbers. Indexing,
reshaping and broadcasting only rearrange slots, so they cost nothing when the program runs.
"""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...data.arrays import Floats, Integers
from .interpreter import Do

type Slots = Integers
# Where an operand starts, and its steps between rows and between columns.
type Place = tuple[int, int, int]

UNUSED = 0, 0, 1
# Up to this many neighbouring slots are quicker to gather than to give an instruction or a row.
SHORT_ROW = 16
# The slots in a line of the processor's cache. A vector that starts on one is quicker to read.
LINE = 8
FOLDED: dict[Do, Any] = {Do.ADD: np.add, Do.SUBTRACT: np.subtract}
FOLDED |= {Do.MULTIPLY: np.multiply, Do.DIVIDE: np.divide}
# Their slopes are finite wherever their operands are, so a gradient of 0 stays 0 through them.
LINEAR = (Do.ADD, Do.SUBTRACT, Do.MULTIPLY)

# The derivative in operand k, from a function that records, the result y and the operands.
SLOPES: dict[Do, Callable[..., Any]] = {
    Do.ADD: lambda f, k, y, a, b: 1.0,
    Do.SUBTRACT: lambda f, k, y, a, b: -1.0 if k else 1.0,
    Do.MULTIPLY: lambda f, k, y, a, b: a if k else b,
    Do.DIVIDE: lambda f, k, y, a, b: f(
        Do.MULTIPLY, f(Do.MULTIPLY, y, -1.0) if k else 1.0, f(Do.DIVIDE, 1.0, b)
    ),
    Do.POWER: lambda f, k, y, a, b: (
        f(Do.SELECT, f(Do.EQUAL, a, 0.0), 0.0, f(Do.CHAIN, y, f(Do.LOG, a), 0.0))
        if k
        else f(Do.CHAIN, b, f(Do.POWER, a, f(Do.SUBTRACT, b, 1.0)), 0.0)
    ),
    Do.SELECT: lambda f, k, y, a, b, c: (0.0, a, f(Do.SUBTRACT, 1.0, a))[k],
    Do.EXP: lambda f, k, y, a: y,
    Do.EXPM1: lambda f, k, y, a: f(Do.EXP, a),
    Do.LOG: lambda f, k, y, a: f(Do.DIVIDE, 1.0, a),
    Do.LOG1P: lambda f, k, y, a: f(Do.DIVIDE, 1.0, f(Do.ADD, a, 1.0)),
    Do.SQRT: lambda f, k, y, a: f(Do.DIVIDE, 0.5, y),
    Do.SIGMOID: lambda f, k, y, a: f(Do.MULTIPLY, y, f(Do.SUBTRACT, 1.0, y)),
    Do.SOFTPLUS: lambda f, k, y, a: f(Do.SIGMOID, a),
    Do.TANH: lambda f, k, y, a: f(Do.SUBTRACT, 1.0, f(Do.MULTIPLY, y, y)),
    Do.ERF: lambda f, k, y, a: f(Do.MULTIPLY, SLOPES[Do.ERFC](f, k, y, a), -1.0),
    Do.ERFC: lambda f, k, y, a: f(
        Do.DIVIDE, -2 / math.sqrt(math.pi), f(Do.EXP, f(Do.MULTIPLY, a, a))
    ),
    Do.GAMMALN: lambda f, k, y, a: f(Do.DIGAMMA, a),
}


@dataclass(frozen=True)
class Step:
    """`pass_back` takes the gradient in the `result`, and adds to that in the operands."""

    do: Do
    result: Slots
    reads: Sequence[Slots]
    instructions: list[list[int]]
    pass_back: Callable[[Slots], None] | None = None
    operands: Sequence[Slots] = ()


class Tape:
    """One that `is_literal` takes none of the short cuts that need values to be moderate."""

    def __init__(self, inputs: int, is_literal: bool = False) -> None:
        self.size, self.is_literal = 0, is_literal
        # Each constant's value, and NaN in the slots that vary.
        self.memory = np.empty(0)
        self.tables: list[Integers] = [np.zeros(1, np.int64)]
        self.steps: list[Step] = []
        self._recorded: dict[Any, Slots] = {}
        # The slot that holds the gradient in each slot.
        self._gradient: Slots = np.empty(0, np.int64)
        self.inputs = self.allocate((inputs,))

    def allocate(self, shape: tuple[int, ...]) -> Slots:
        count = math.prod(shape)
        start = self.size + (-self.size % LINE if count > LINE else 0)
        self.size = start + count
        if self.size > len(self.memory):
            self.memory = np.append(self.memory, np.full(self.size, np.nan))
        return np.arange(start, self.size).reshape(shape)

    def constant(self, values: Any) -> Slots:
        values = np.asarray(values, float)
        is_uniform = values.size and (values == values.flat[0]).all()
        distinct = np.asarray(values.flat[0]) if is_uniform else values
        if (key := ("constant", distinct.shape, _digest(distinct))) not in self._recorded:
            self._recorded[key] = self.allocate(distinct.shape)
            self.memory[self._recorded[key]] = distinct
        return np.broadcast_to(self._recorded[key], values.shape)

    def known(self, slots: Slots) -> Floats | None:
        """The values, if they are all constant."""
        if slots.size and math.isnan(self.memory[slots.flat[0]]):
            return None
        values = self.memory[slots]
        return None if np.isnan(values).any() else values

    def table(self, integers: Any) -> Place:
        """Add these to the program's table of integers."""
        self.tables.append(np.ravel(integers).astype(np.int64))
        return sum(map(len, self.tables[:-1])), 0, 1

    def apply(self, do: Do, *given: Slots | float) -> Slots:
        """An elementwise operation, unless its result is known or was recorded already."""
        operands = np.broadcast_arrays(
            *(self.constant(x) if isinstance(x, float) else x for x in given)
        )
        if (simpler := self._simplified(do, operands)) is not None:
            return simpler
        # What is repeated along an axis in every operand is computed once.
        shape = operands[0].shape
        moves = [any(_moves(x, axis) for x in operands) for axis in range(len(shape))]
        operands = tuple(x[(..., *(slice(None if m else 1) for m in moves))] for x in operands)
        if do in (Do.ADD, Do.MULTIPLY) and _is_repeated(operands[0]):
            operands = operands[::-1]
        reads, size, places = self._placed(operands)
        if (key := (do, *size, *places)) not in self._recorded:
            result = self._recorded[key] = self.allocate(operands[0].shape)

            def pass_back(gradient: Slots) -> None:
                for k, operand in enumerate(operands):
                    if self.known(operand) is None:
                        slope = SLOPES[do](self.apply, k, result, *operands)
                        self.add_gradient(operand, gradient, slope, is_finite=do in LINEAR)

            code = [instruction(do, *size, (int(result.flat[0]), size[1], 1), *places)]
            back = pass_back if do in SLOPES else None
            self.steps.append(Step(do, result, reads, code, back, operands))
        return np.broadcast_to(self._recorded[key].reshape(operands[0].shape), shape)

    def reduce(self, do: Do, count: int, index: Integers, *factors: Slots | float) -> Slots:
        """`count` totals, to each of which go the elements that have its `index`.

        `ADD_PRODUCT` sums the products of two factors. `KEEP_LARGEST` takes one, and passes no
        gradient back.
        """
        index, *operands = np.broadcast_arrays(
            index, *(self.constant(x) if isinstance(x, float) else x for x in factors)
        )
        first = self.constant(0.0 if do == Do.ADD_PRODUCT else -np.inf)
        if not index.size:
            return np.broadcast_to(first, (count,))
        if count == 1 and do == Do.ADD_PRODUCT and (total := self._total(*operands)) is not None:
            return total.reshape(1)
        if (key := (do, count, *map(_digest, (index, *operands)))) in self._recorded:
            return self._recorded[key]
        result = self._recorded[key] = self.allocate((count,))
        code = [instruction(Do.COPY, 1, count, (int(result[0]), 0, 1), (int(first), 0, 0))]
        rows = _rows(index)
        if _place(rows) and (count == 1 or rows.shape[1] > SHORT_ROW or do == Do.KEEP_LARGEST):
            reads, size, places = self._placed([index + result[0], *operands], least=0)
            code.append(instruction(do, *size, *places))
        elif do == Do.ADD_PRODUCT:
            reads = [self.side_by_side(self.apply(Do.MULTIPLY, *operands))]
            places = [UNUSED, (int(reads[0].flat[0]), 0, 1), UNUSED, self.table(result[index])]
            code.append(instruction(Do.SCATTER, 1, index.size, *places))
        else:
            raise NotImplementedError("a maximum over scattered elements")

        def pass_back(gradient: Slots) -> None:
            for operand, other in (operands, operands[::-1]):
                if self.known(operand) is None:
                    self.add_gradient(operand, gradient[index], other)

        self.steps.append(Step(do, result, reads, code, pass_back if operands[1:] else None))
        return result

    def side_by_side(self, slots: Slots) -> Slots:
        """The same values in neighbouring slots, for reading only: no gradient passes through."""
        flat = slots.ravel()
        starts = np.append(0, np.flatnonzero(np.diff(flat) != 1) + 1)
        if len(starts) == 1:
            return slots
        if (key := _digest(flat)) not in self._recorded:
            result = self._recorded[key] = self.allocate(flat.shape)
            if (values := self.known(flat)) is not None:
                self.memory[result] = values
                code = []
            elif len(starts) * SHORT_ROW > len(flat):
                places = (int(result[0]), 0, 1), UNUSED, UNUSED, self.table(flat)
                code = [instruction(Do.GATHER, 1, len(flat), *places)]
            else:
                code = [
                    instruction(Do.COPY, 1, count, (result[k], 0, 1), (flat[k], 0, 1))
                    for k, count in zip(starts, np.diff(starts, append=len(flat)), strict=True)
                ]
            self.steps.append(Step(Do.GATHER, result, [flat], code))
        return self._recorded[key].reshape(slots.shape)

    def operands_of(self, slots: Slots, *operations: Do) -> tuple[Do | None, list[Slots]]:
        """If a step of one of these operations made all of `slots`: which, and their operands."""
        least, most = slots.min(initial=self.size), slots.max(initial=0)
        for step in self.steps[::-1]:
            if (
                step.do in operations
                and step.result.flat[0] <= least <= most <= step.result.flat[-1]
            ):
                index = slots - step.result.flat[0]
                return step.do, [np.asarray(operand.ravel()[index]) for operand in step.operands]
        return None, []

    def gradient(self, total: Slots) -> Slots:
        """Record the gradient of one number in the inputs."""
        zero = self.constant(0.0)
        self._gradient = np.full(self.size, zero)
        self._gradient[total] = self.constant(1.0)
        for step in self.steps[::-1]:
            gradient = np.asarray(self._gradient[step.result])
            if step.pass_back and (gradient != zero).any():
                step.pass_back(gradient)
        return self._gradient[self.inputs]

    def add_gradient(
        self, slots: Slots, gradient: Slots, slope: Slots | float = 1.0, *, is_finite: bool = True
    ) -> None:
        """Add `gradient` × `slope` to the gradient in `slots`, which may repeat."""
        distinct, index = np.unique(slots, return_inverse=True)
        if self.is_literal and not isinstance(slope, float):
            # A branch that is not taken may hold anything, and must pass nothing back.
            fixed = self.known(slope)
            is_finite = fixed is not None and bool(np.isfinite(fixed).all())
        if len(distinct) == slots.size:
            before = np.asarray(self._gradient[slots])
            if is_finite and (before == self.constant(0.0)).all():
                self._gradient[slots] = self.apply(Do.MULTIPLY, gradient, slope)
            else:
                self._gradient[slots] = self.apply(Do.CHAIN, gradient, slope, before)
            return
        factors = (
            (gradient, slope) if is_finite else (self.apply(Do.CHAIN, gradient, slope, 0.0), 1.0)
        )
        added = self.reduce(Do.ADD_PRODUCT, len(distinct), index, *factors)
        self._gradient[distinct] = self.apply(Do.ADD, self._gradient[distinct], added)

    def needed(self, outputs: Slots) -> list[Step]:
        """The steps that these outputs need."""
        is_needed, kept = np.zeros(self.size, bool), []
        is_needed[outputs] = True
        for step in self.steps[::-1]:
            if step.instructions and is_needed[step.result].any():
                kept.append(step)
                for slots in step.reads:
                    is_needed[slots] = True
        return kept[::-1]

    def _simplified(self, do: Do, operands: Sequence[Slots]) -> Slots | None:
        a, b, c, f = operands[0], operands[:2][-1], operands[-1], self.apply
        if not a.size:
            return a
        left, right = self.known(a), self.known(b)
        if do in FOLDED and left is not None and right is not None:
            return self.constant(FOLDED[do](left, right))
        if do == Do.SELECT and left is not None:
            return np.where(left != 0, b, c)
        first, second = (
            None if x is None or (x != x.flat[0]).any() else x.flat[0] for x in (left, right)
        )
        match do, first, second:
            case (Do.MULTIPLY, 0, _) | (Do.MULTIPLY | Do.DIVIDE | Do.POWER, _, 1):
                return a
            case Do.ADD | Do.SUBTRACT, _, 0:
                return a
            case (Do.MULTIPLY, _, 0) | (Do.MULTIPLY, 1, _) | (Do.ADD, 0, _):
                return b
            case (Do.CHAIN, 0 | 1, _) | (Do.CHAIN, _, 0 | 1):
                return f(Do.ADD, f(Do.MULTIPLY, a, b), c)
            case Do.CHAIN, _, -1:
                return f(Do.SUBTRACT, c, a)
            case Do.DIVIDE, 1, _ if inner := self.operands_of(b, Do.DIVIDE)[1]:
                return f(Do.DIVIDE, inner[1], inner[0])
            case Do.DIVIDE, _, _ if _is_repeated(b) and not _is_repeated(a):
                return f(Do.MULTIPLY, a, f(Do.DIVIDE, 1.0, b))
            case Do.POWER, _, 2 | 3:
                return f(Do.MULTIPLY, f(Do.POWER, a, float(second) - 1), a)
            case Do.POWER, _, -2:
                return f(Do.DIVIDE, 1.0, f(Do.MULTIPLY, a, a))
        return None

    def _total(self, a: Slots, b: Slots) -> Slots | None:
        """Σ a b, where sums can be taken before the last operations: a log density is mostly so."""

        def total(*factors: Slots | float) -> Slots:
            return self.reduce(Do.ADD_PRODUCT, 1, np.array(0), *factors)

        a, b = (b, a) if (a == a.flat[0]).all() else (a, b)
        number, f = b.ravel()[:1], self.apply
        if (b != number).any():
            return None
        if (a == a.flat[0]).all():
            return f(Do.MULTIPLY, f(Do.MULTIPLY, a.ravel()[:1], number), float(a.size))
        if number != self.constant(1.0):
            return f(Do.MULTIPLY, total(a, 1.0), number)
        do, operands = self.operands_of(a, *([Do.MULTIPLY] if self.is_literal else LINEAR))
        if do is None:
            return None
        return total(*operands) if do == Do.MULTIPLY else f(do, *(total(x, 1.0) for x in operands))

    def _placed(
        self, operands: Sequence[Slots], least: int = SHORT_ROW
    ) -> tuple[list[Slots], tuple[int, int], list[Place]]:
        """The operands as they are read, in one row or several, and where each then lies."""
        size = 1, operands[0].size
        places, rows = [_place(x.reshape(size)) for x in operands], _rows(operands[0]).shape
        uneven = (x for x, place in zip(operands, places, strict=True) if not place)
        if rows[1] > least and any(_place(x.reshape(rows)) for x in uneven):
            size, places = rows, [_place(x.reshape(rows)) for x in operands]
        reads = [x if p else self.side_by_side(x) for x, p in zip(operands, places, strict=True)]
        both = zip(reads, places, strict=True)
        return reads, size, [place or (int(x.flat[0]), size[1], 1) for x, place in both]


def instruction(do: Do, rows: int, columns: int, *places: Place) -> list[int]:
    return [do, rows, columns, *(x for place in (*places, *[UNUSED] * 4)[:4] for x in place)]


def split(flat: Any, shapes: Sequence[tuple[int, ...]]) -> list[Any]:
    """The last axis of `flat`, cut into arrays of these shapes."""
    parts = np.split(flat, np.cumsum([math.prod(shape) for shape in shapes])[:-1], axis=-1)
    return [
        part.reshape((*flat.shape[:-1], *shape)) for part, shape in zip(parts, shapes, strict=False)
    ]


def _moves(slots: Slots, axis: int) -> bool:
    return bool(slots.strides[axis] and (slots != slots.take([0], axis)).any())


def _is_repeated(slots: Slots) -> bool:
    """Whether each row holds one number."""
    return bool((_rows(slots)[:, :1] == _rows(slots)).all())


def _digest(array: Any) -> bytes:
    return hashlib.sha1(np.ascontiguousarray(array), usedforsecurity=False).digest()


def _rows(slots: Slots) -> Any:
    return slots.reshape(-1, next((n for n in slots.shape[::-1] if n > 1), 1))


def _place(matrix: Slots) -> Place | None:
    """None unless the slots are evenly spaced as the interpreter needs."""
    (rows, columns), start = matrix.shape, int(matrix[0, 0])
    down = int(matrix[1, 0]) - start if rows > 1 else 0
    along = int(matrix[0, 1]) - start if columns > 1 else 1
    if along not in (0, 1) or (columns > 2 and (matrix[0, 1:] - matrix[0, :-1] != along).any()):
        return None
    if rows > 1 and (matrix[1:] - matrix[:-1] != down).any():
        return None
    return start, down, along
