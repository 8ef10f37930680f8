"""Hierarchies, against the command line and a float64 loop."""

import pickle

import ecphor
import numpy as np
import pandas as pd
import pytest
from ecphor import program

TRUTH = pd.DataFrame({"domain": np.arange(24) // 8, "kind": np.arange(24) // 4})


@pytest.fixture
def traces(rng):
    domains, kinds = rng.normal(size=(3, 40)), 0.4 * rng.normal(size=(6, 40))
    return domains[TRUTH.domain] + kinds[TRUTH.kind] + 0.1 * rng.normal(size=(24, 40))


def test_a_sweep_is_the_command_lines(traces, ask, tmp_path):
    np.save(file := tmp_path / "traces.npy", traces)
    tree = pickle.loads(pickle.dumps(ecphor.hierarchy(traces, threads=2)))
    wanted = ask("hierarchy", file)
    assert (tree.report["levels"], tree.report["sweep"]) == (wanted["levels"], wanted["sweep"])
    assert f"{tree}\n" == program.run("hierarchy", file)
    assert [level.group_count for level in tree.main_levels] == [1, 3, 6, 24]


def test_the_levels_are_the_categories_and_their_prototypes_are_fixed_points(traces):
    tree = ecphor.hierarchy(traces, labels=TRUTH, betas=np.geomspace(0.01, 100, 30))
    for name, truth in TRUTH.items():
        level = tree.best_level(name)
        assert level.groups.tolist() == truth.tolist()
        assert level.nmi[name] == pytest.approx(1)
        gaps = np.square(level.prototypes[:, None] - traces).sum(axis=2)
        weights = np.exp(-np.sqrt(level.beta_from * level.beta_to) * gaps / 2)
        again = weights @ traces / weights.sum(axis=1, keepdims=True)
        assert again == pytest.approx(level.prototypes, abs=1e-4)


def test_cues_of_their_own_may_lack_features(traces):
    cues = traces[::4].copy()
    cues[:, :10] = np.nan
    tree = ecphor.hierarchy(traces, cues, labels=list("aabbcc"), names=range(6))
    assert tree.best_level().groups.tolist() == [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"labels": "abc"}, "labels: there are 3 for 24 cues"),
        ({"labels": [None] * 24}, "a label is empty"),
        ({"betas": [2, 1]}, "betas: they must rise"),
        ({"beta": 3}, r"hierarchy\(beta=3\)"),
        ({"cues": np.zeros((2, 3))}, "cues: it has 3 columns where 40"),
        ({"cues": np.full((2, 40), np.nan)}, "missing"),
    ],
)
def test_bad_input_is_named(traces, options, complaint):
    with pytest.raises(ecphor.Error, match=complaint):
        ecphor.hierarchy(traces, **options)
