"""The simulated study behind `swirlmc demo`."""

from dataclasses import replace

import numpy as np

from ...data import Lists
from .study import SimulatedGroup, simulate_study

# Model-written, roughly from common to rare. No person's list was used.
ANIMALS = """
dog cat lion tiger elephant horse cow bear giraffe monkey zebra pig mouse snake rabbit sheep goat
deer wolf fox whale shark dolphin chicken duck squirrel rat frog eagle kangaroo gorilla cheetah
hippo rhino camel donkey turtle lizard crocodile penguin owl parrot hamster leopard panda koala
seal otter beaver moose raccoon skunk bat bee ant spider crab lobster octopus salmon swan goose
turkey crow robin sparrow pigeon hawk ostrich flamingo peacock llama bison antelope hyena jaguar
panther badger hedgehog mole ferret walrus squid toad iguana sloth lemur meerkat porcupine
armadillo platypus wombat yak gazelle lynx weasel gecko newt heron pelican puffin falcon trout eel
snail moth beetle tapir okapi narwhal
"""
GROUPS = {
    "control": SimulatedGroup(people=40, lam=22, alpha=0.03),
    "patient": SimulatedGroup(people=40, lam=17, alpha=0.15),
}


def demo_study() -> Lists:
    """Patients list fewer words and repeat more. Sizes follow Zipf's law in both groups."""
    items = ANIMALS.split()
    beta = -np.log(np.arange(len(items)) + 2.0)
    lists, _ = simulate_study(GROUPS, beta, items=items, seed=2013)
    return replace(lists, log=replace(lists.log, source="the simulated demo study"))
