"""The models that are timed, with their inputs, and their files for each peer."""

import hashlib
import importlib
import re
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import torch
from ecphor.train.networks import Model, Shape, to_pixels
from ours import MODELS, Bench
from peers.graph import Graph
from peers.runtimes import LOADERS, Network
from PIL import Image

# Fayyaz, Cheng & Wiskott's model of ImageNet.
LARGE = Shape(20, 20, 3, 72, 144, 72, 2, 456, 144, 6, 144, 4, 3072)
SAMPLES = 4  # for calibration
WRITERS = {
    "ONNX Runtime": ("to_onnx", ".onnx"),
    "OpenVINO": ("to_onnx", ".onnx"),
    "LiteRT": ("to_litert", ".tflite"),
    "ncnn": ("to_ncnn", ".param"),
    "PyTorch": ("to_torch", ".pt"),
}
HELD_TO_AVX2 = ("OpenVINO", "PyTorch")  # the others have no switch


def settings(part: str) -> dict[str, list[str]]:
    if part != "transformer":
        forward = ["static int8 forward convolutions"] if part == "decoder" else []
        return {
            "ONNX Runtime": ["float", "dynamic int8", "static int8", *forward],
            "OpenVINO": ["float", "bf16", "static int8", "static int8 with bf16"],
            "LiteRT": ["float", "dynamic int8", "static int8"],
            "ncnn": ["float", "bf16", "int8", "int8 with bf16"],
            "PyTorch": ["float", "bf16", "static int8"],
        }
    return {
        "ONNX Runtime": [
            "float",
            "float with optimiser",
            "float with optimiser and fused attention",
            "dynamic int8",
            "dynamic int8 with fused attention",
            "dynamic int8 with fused int8 attention",
            "dynamic int8 with optimiser and fused int8 attention",
            "static int8",
            "static int8 products with fused attention",
            "static int8 weighted products with fused attention",
        ],
        "OpenVINO": [
            "float",
            "bf16",
            "static int8 products",
            "static int8 weighted products",
            "static int8 weighted products with bf16",
        ],
        "LiteRT": ["float", "dynamic int8", "static int8"],
        "ncnn": ["float", "bf16", "int8", "int8 InnerProduct", "int8 with bf16"],
        "PyTorch": ["float", "bf16", "dynamic int8"],
    }


def blotches(count: int, shape: Shape) -> np.ndarray:
    """Distinct images, of cells that are each of one colour."""
    size = (count, shape.grid_height, shape.grid_width, shape.colours)
    return (
        np.random.default_rng(0).integers(256, size=size, dtype=np.uint8).repeat(4, 1).repeat(4, 2)
    )


def random_model(shape: Shape) -> Model:
    """Scaled so that a signal lasts through every layer, or any error would pass."""
    torch.manual_seed(0)
    model = Model(shape)
    for name, weight in model.named_parameters():
        if name.endswith("weight") and ("coder" in name or "query" in name):
            weight.mul_(2)
    model.decoder.get_parameter("pixels.bias").fill_(0.5)
    latents = model.encoder(to_pixels(torch.from_numpy(blotches(SAMPLES, shape)))).flatten(0, 2)
    model.codebook.copy_(latents[torch.randperm(len(latents))[: shape.codes]])
    return model


class Subject:
    def __init__(self, bench: Bench, name: str) -> None:
        self.bench, self.name = bench, name
        self.checkpoint = (bench.cache if name == "large" else MODELS) / f"{name}.safetensors"
        self.graphs: dict[str, Graph] = {}

    @cached_property
    def model(self) -> Model:
        if not self.checkpoint.exists():
            random_model(LARGE).save(self.checkpoint)
        return Model.load(self.checkpoint)

    @cached_property
    def images(self) -> np.ndarray:
        if self.name == "large":
            return blotches(SAMPLES, LARGE)
        if self.name == "digits":
            sheet = np.array(Image.open(MODELS / "demo-numerals.png"))
            return sheet.reshape(-1, *self.model.shape.image)[:SAMPLES]
        height, width, _ = self.model.shape.image
        coarse = np.random.default_rng(0).integers(256, size=(SAMPLES, 6, 6, 3), dtype=np.uint8)
        return np.array([Image.fromarray(each).resize((width, height)) for each in coarse])

    @cached_property
    def file(self) -> str:
        """ecphor's."""
        file = self.checkpoint.with_suffix(".ecm")
        if not file.exists():
            self.model.shape.check()
            np.save(images := self.bench.cache / "calibration.npy", self.images)
            self.bench.run("quantize", self.checkpoint, "--calibrate", images, "-o", file)
        return str(file)

    @cached_property
    def codes(self) -> np.ndarray:
        return self.model.encode(to_pixels(torch.from_numpy(self.images))).numpy()

    @property
    def keep(self) -> int:
        return round(self.model.shape.cells / 5)

    def samples(self, part: str) -> np.ndarray:
        """The peers' inputs. The first is the one that is timed."""
        shape = self.model.shape
        if part == "encoder":
            return self.images / np.float32(255)
        if part == "decoder":
            grid = self.codes.reshape(SAMPLES, shape.grid_height, shape.grid_width)
            return self.model.codebook.numpy()[grid]
        shown = np.array([[0.2], [0], [0.05], [0.3]])
        hidden = np.random.default_rng(0).random(self.codes.shape) >= shown
        return np.where(hidden, shape.codes, self.codes).astype(np.int32)

    def graph(self, part: str) -> Graph:
        if part not in self.graphs:
            self.graphs[part] = Graph(self.model, part, self.samples(part))
        return self.graphs[part]

    @cached_property
    def folder(self) -> Path:
        self.model.shape.check()
        digest = hashlib.sha256(self.checkpoint.read_bytes()).hexdigest()[:8]
        (folder := self.bench.cache / f"{self.name}-{digest}").mkdir(exist_ok=True)
        return folder

    def converted(self, part: str, peer: str, setting: str) -> str:
        module, suffix = WRITERS[peer]
        # Whether to use bf16 is settled when a file is loaded, but for PyTorch.
        kind = setting if peer == "PyTorch" else re.sub("^bf16", "float", setting)
        kind = kind.removesuffix(" with bf16")
        file = self.folder / (re.sub(r"\W+", "-", f"{part} {peer} {kind}").lower() + suffix)
        if not file.exists():
            write = importlib.import_module(f"peers.{module}").write
            if peer == "OpenVINO":
                write = partial(write, standard=True)
            try:
                write(self.graph(part), kind, file)
            except BaseException:
                file.unlink(missing_ok=True)
                raise
        return str(file)

    def network(self, part: str, peer: str, setting: str) -> Network:
        file = self.converted(part, peer, setting)
        return LOADERS[peer](file, setting, self.samples(part)[0], torch.get_num_threads())
