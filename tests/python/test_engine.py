"""The engine, against the command line."""

import pickle

import ecphor
import numpy as np
import pytest
from ecphor import Engine, program


@pytest.mark.parametrize(
    ("attention", "completion"), [("surprise", "blend"), ("random", "sampled")]
)
def test_traces_and_pictures_are_the_command_lines(numerals, attention, completion):
    images = numerals[::6].repeat(3, axis=1).repeat(3, axis=2)[:, 5:]  # not the model's size
    flags = ["--completion", completion, "--seed", 5]
    wanted = program.roundtrip("digits", images, attention, [20], *flags)

    engine = Engine("digits", threads=2)
    kept = engine.memorize_each(images, attention=attention, keep=20, seed=5)
    assert [(len(each.trace), each.cells) for each in kept] == [(26, 20)] * 5
    assert (np.array([engine.tokens(x).ravel() for x in kept]) == wanted.tokens[0]).all()
    assert (engine.recall_each(kept, completion=completion, seed=5) == wanted.recalled[0]).all()

    twin = pickle.loads(pickle.dumps(engine))
    assert twin.memorize(images[1] / 255, attention=attention, keep=20, seed=6) == kept[1]
    picture = twin.recall(kept[1].trace, completion=completion, seed=6)
    assert (picture == wanted.recalled[0, 1]).all()


def test_the_three_networks_make_up_a_greedy_recall(numerals):
    engine = Engine("digits")
    mask = np.arange(14) < np.full((7, 1), 7)
    codes = engine.encode(np.asfortranarray(numerals[0]))
    kept = engine.memorize(numerals[0], mask=mask)
    tokens = engine.tokens(kept)
    assert (tokens == np.where(mask, codes, engine.codes)).all()
    logits = engine.predict(tokens)
    assert logits.shape == (*engine.grid_shape, engine.codes)
    picture = engine.decode(np.where(mask, codes, logits.argmax(axis=2)))
    assert picture.shape == engine.image_shape == (28, 56, 1)
    assert (picture == engine.recall(kept, completion="greedy")).all()


def test_bad_input_is_named(numerals, tmp_path):
    engine = Engine("digits")
    with pytest.raises(ecphor.Error, match=r"^keep 99: the model has only 98 cells"):
        engine.memorize(numerals[0], keep=99)
    with pytest.raises(ecphor.Error, match=r"mask=\[2 values\].*wrong shape"):
        engine.memorize(numerals[0], mask=np.ones((2, 2)))
    with pytest.raises(TypeError, match="read_images"):
        engine.memorize("frame.png")
    trace = engine.memorize(numerals[0]).trace
    with pytest.raises(ecphor.Error, match=r"trace 1: .*truncated"):
        engine.recall_each([trace, trace[:5]])
    with pytest.raises(ecphor.Error, match="codes: 65536 is not a whole number from"):
        engine.decode(np.full((7, 14), 65536))
    with pytest.raises(FileNotFoundError, match="camera, digits, photos"):
        Engine("digit")
    (file := tmp_path / "notes.txt").write_text("not a model" * 20)
    with pytest.raises(ecphor.Error, match=r"notes\.txt: cannot open it as a model"):
        Engine(file)
