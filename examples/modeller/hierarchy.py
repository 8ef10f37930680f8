"""From embeddings to a hierarchy and its figure.

    pip install '.[plot]'
    python examples/modeller/hierarchy.py tree.png                     # made-up embeddings
    python examples/modeller/hierarchy.py tree.png glove.txt dog cat oak elm

A file of embeddings has a word and its numbers on each line, as GloVe's and fastText's do.
"""

import sys
from pathlib import Path

import ecphor
import numpy as np

KINDS = {
    "animals": ["dog cat horse sheep", "robin crow duck owl"],
    "plants": ["oak elm pine birch", "rose tulip daisy lily"],
    "vehicles": ["car bus truck van", "ship yacht canoe ferry"],
}


def made_up() -> dict[str, np.ndarray]:
    """Each word is the sum of a direction for its domain, one for its kind, and its own."""
    rng = np.random.default_rng(0)
    words: dict[str, np.ndarray] = {}
    for kinds in KINDS.values():
        domain = rng.normal(size=100)
        for kind in kinds:
            shared = domain + 0.5 * rng.normal(size=100)
            words |= {word: shared + 0.25 * rng.normal(size=100) for word in kind.split()}
    return words


def look_up(file: Path, wanted: list[str]) -> dict[str, np.ndarray]:
    with file.open(encoding="utf-8") as lines:
        pairs = (line.partition(" ")[::2] for line in lines)
        found = {word: np.array(rest.split(), float) for word, rest in pairs if word in wanted}
    if absent := [word for word in wanted if word not in found]:
        sys.exit(f"{file} lacks {', '.join(absent)}")
    return {word: found[word] for word in wanted}


if len(sys.argv) < 2 or len(sys.argv) == 3:
    sys.exit(__doc__)
words = look_up(Path(sys.argv[2]), sys.argv[3:]) if sys.argv[2:] else made_up()
names, vectors = np.array(list(words)), np.array(list(words.values()))
vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

# As beta rises, the cues settle at one stable point, then at a few, and at last each at its own.
tree = ecphor.hierarchy(vectors, names=names)
print(tree, end="\n\n")

# The same memory gives the first word's concept at any of those levels.
memory = ecphor.Memory.of(vectors)
for level in tree.main_levels:
    concept = memory.retrieve(vectors[0], beta=np.sqrt(level.beta_from * level.beta_to))
    print(f"At beta {concept.beta:.3g}, '{names[0]}' recalls {concept.support:.0f} of the words.")

tree.figure().savefig(sys.argv[1])
