"""From a tape to the interpreter's code. Results that no later step reads give up their memory,
which keeps a program in the processor's cache."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...data.arrays import Integers
from .interpreter import WIDTH, Do
from .tape import Slots, Step, Tape

# The columns of an instruction that say where its result and its operands start.
STARTS = [3, 6, 9, 12]


def assembled(tape: Tape, outputs: Slots) -> tuple[Integers, Integers]:
    """The instructions that these outputs need, and their table of integers."""
    steps, integers = tape.needed(outputs), np.concatenate(tape.tables)
    code = np.array([x for step in steps for x in step.instructions], np.int64).reshape(-1, WIDTH)
    moved = _new_slots(steps, outputs, tape.size)
    has_table = code[:, 0] >= Do.GATHER
    for do, _, count, *_, table, _, _ in code[has_table].tolist():
        if do != Do.KERNEL:
            integers[table : table + count] = moved[integers[table : table + count]]
    code[:, STARTS[:3]] = moved[code[:, STARTS[:3]]]
    code[~has_table, STARTS[3]] = moved[code[~has_table, STARTS[3]]]
    return code, integers


def _new_slots(steps: Sequence[Step], outputs: Slots, size: int) -> Slots:
    never = len(steps)
    writer = np.full(size, never)
    for k, step in enumerate(steps):
        if step.do != Do.KERNEL:
            writer[step.result] = k

    # A result stays where it is if a kernel reads it, or an operand spans it and a neighbour.
    last_read, stays = np.arange(never + 1), np.zeros(never + 1, bool)
    stays[writer[outputs]] = True
    for k, step in enumerate(steps):
        for writers in (writer[slots] for slots in step.reads if slots.size):
            last_read[writers] = k
            stays[writers] |= step.do == Do.KERNEL or np.ptp(writers) > 0

    moved = np.arange(size)
    free, freed_by = defaultdict[int, list[Slots]](list), defaultdict[int, list[Slots]](list)
    for k, step in enumerate(steps):
        slots = step.result.ravel()
        if step.do != Do.KERNEL and not stays[k]:
            if free[len(slots)]:
                moved[slots] = free[len(slots)].pop()
            freed_by[last_read[k]].append(moved[slots])
        for done in freed_by[k]:
            free[len(done)].append(done)
    return moved
