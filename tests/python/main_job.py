"""The main job, for a new virtual environment that has only the package and NumPy."""

import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import ecphor
import numpy as np

PROGRAM = Path(sys.prefix, "bin/ecphor")


def command(*arguments):
    return json.loads(subprocess.check_output([PROGRAM, *arguments, "--json"]))


package = Path(ecphor.__file__).parent
assert package.is_relative_to(sys.prefix)
assert not any(map(importlib.util.find_spec, ["sklearn", "torch", "matplotlib"]))
assert all((package / name).exists() for name in ("py.typed", "_core.pyi"))
for folder in (package / "models", Path(sys.prefix, "share/ecphor/models")):
    assert (folder / "photos.ecm").exists()
    assert "non-commercial" in (folder / "README.md").read_text()

rng = np.random.default_rng(0)
traces = rng.normal(size=(3, 20)).repeat(5, axis=0) + 0.1 * rng.normal(size=(15, 20))
assert ecphor.Memory.of(traces).retrieve(traces[7]).nearest == 7
kinds = np.arange(15) // 5
assert (ecphor.hierarchy(traces, labels=kinds).best_level().groups == kinds).all()

frames = rng.integers(256, size=(3, 6, 8, 3), dtype=np.uint8).repeat(10, 1).repeat(10, 2)
np.save("frames.npy", frames)
subprocess.run(
    [PROGRAM, "remember", "a.store", "frames.npy"], check=True, stdout=subprocess.DEVNULL
)
with ecphor.Store("a.store", model="camera") as store:
    assert [store.search(frame).id for frame in frames] == [0, 1, 2]
    assert store.remember(frames[0][::-1]).id == 3
    wanted = ecphor.fit_images(frames, store.image_shape).astype(int)
    assert np.abs(store.recall(1) - wanted).mean(axis=(1, 2, 3)).argmin() == 1
subprocess.run([PROGRAM, "demo"], check=True, stdout=subprocess.DEVNULL)
assert len(command("list", "a.store")["episodes"]) == 4
print(f"ecphor {ecphor.__version__} does its main job from {package}")
