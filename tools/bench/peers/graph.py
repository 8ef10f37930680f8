"""A checkpoint's networks as plain lists of operators, from which each peer's file is written."""

from dataclasses import dataclass, field

import numpy as np
import torch
from ecphor.train.networks import Model, normalize
from torch import Tensor, nn
from torch.nn import functional


@dataclass
class Node:
    """Value 0 is the graph's input, and node i makes value i + 1. Images are (1, H, W, C)."""

    kind: str  # conv, deconv, linear, add, embed, norm or attention
    inputs: list[int]
    weight: np.ndarray = field(default_factory=lambda: np.empty(0))  # as PyTorch has it
    bias: np.ndarray = field(default_factory=lambda: np.empty(0))  # for embed, the positions
    relu: bool = False
    stride: int = 1
    padding: int = 0
    heads: int = 0  # attention's weight is the queries', the keys' and the values' together


def apply(node: Node, inputs: list[Tensor]) -> Tensor:
    x = inputs[0]
    weight, bias = (torch.from_numpy(each).to(x.dtype) for each in (node.weight, node.bias))
    if node.kind in ("conv", "deconv"):
        convolve = functional.conv2d if node.kind == "conv" else functional.conv_transpose2d
        x = convolve(x.permute(0, 3, 1, 2), weight, bias, node.stride, node.padding)
        x = x.permute(0, 2, 3, 1)
    elif node.kind == "add":
        x = x + inputs[1]
    elif node.kind == "embed":
        x = torch.from_numpy(node.weight)[x] + torch.from_numpy(node.bias)
    elif node.kind == "norm":
        x = normalize(x)
    else:
        x = functional.linear(x, weight, bias)
    if node.kind == "attention":
        x = attend(x, node.heads)
    return x.relu() if node.relu else x


def attend(together: Tensor, heads: int) -> Tensor:
    query, key, value = together.unflatten(-1, (3, heads, -1)).permute(2, 0, 3, 1, 4).unbind()
    return functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)


class Graph:
    """The encoder ends at each code's score, and the decoder starts from latents."""

    def __init__(self, model: Model, part: str, samples: np.ndarray) -> None:
        self.part, self.samples = part, samples
        self.nodes: list[Node] = []
        getattr(self, part)(model)
        values = [torch.from_numpy(samples)]
        for node in self.nodes:
            values.append(apply(node, [values[index] for index in node.inputs]))
        self.output = values[-1][0].numpy()  # for the first sample
        self.shapes = [[1, *each.shape[1:]] for each in values]
        self.ranges = [(min(float(x.min()), 0), max(float(x.max()), 1e-3)) for x in values]

    def add(self, node: Node) -> int:
        self.nodes.append(node)
        return len(self.nodes)

    def layer(self, x: int, layer: nn.Module, *, relu: bool = False) -> int:
        weight, bias = (layer.get_parameter(name).detach().numpy() for name in ("weight", "bias"))
        if not isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
            return self.add(Node("linear", [x], weight, bias, relu))
        kind = "conv" if isinstance(layer, nn.Conv2d) else "deconv"
        return self.add(Node(kind, [x], weight, bias, relu, layer.stride[0], int(layer.padding[0])))

    def blocks(self, x: int, blocks: nn.Sequential) -> int:
        for block in blocks:
            squeezed = self.layer(x, block.get_submodule("squeeze"), relu=True)
            expanded = self.layer(squeezed, block.get_submodule("expand"))
            x = self.add(Node("add", [x, expanded], relu=True))
        return x

    def encoder(self, model: Model) -> None:
        net, codebook = model.encoder, model.codebook.numpy()
        x = self.layer(self.layer(0, net.fine, relu=True), net.coarse, relu=True)
        x = self.layer(self.blocks(x, net.blocks), net.latent)
        self.add(Node("conv", [x], codebook[..., None, None], np.square(codebook).sum(1) / -2))

    def decoder(self, model: Model) -> None:
        net = model.decoder
        x = self.blocks(self.layer(0, net.coarse, relu=True), net.blocks)
        self.layer(self.layer(x, net.fine, relu=True), net.pixels)

    def transformer(self, model: Model) -> None:
        net = model.transformer
        x = self.add(
            Node("embed", [0], net.tokens.detach().numpy(), net.positions.detach().numpy())
        )
        for layer in net.layers:
            state, part = layer.state_dict(), layer.get_submodule
            weight, bias = (
                np.concatenate([state[f"{n}.{kind}"].numpy() for n in ("query", "key", "value")])
                for kind in ("weight", "bias")
            )
            normed = self.add(Node("norm", [x]))
            mixed = self.add(Node("attention", [normed], weight, bias, heads=model.shape.heads))
            x = self.add(Node("add", [x, self.layer(mixed, part("mix"))]))
            hidden = self.layer(self.add(Node("norm", [x])), part("expand"), relu=True)
            x = self.add(Node("add", [x, self.layer(hidden, part("contract"))]))
        self.layer(self.add(Node("norm", [x])), net.head)

    def multiply_adds(self) -> int:
        total = 0
        for node, shape in zip(self.nodes, self.shapes[1:], strict=True):
            places = int(
                np.prod((self.shapes[node.inputs[0]] if node.kind == "deconv" else shape)[:-1])
            )
            if node.kind != "embed":
                total += places * node.weight.size
            if node.kind == "attention":
                total += 2 * places * places * shape[-1]
        return total


def to_int8(weight: np.ndarray, axis: tuple[int, ...] | None) -> tuple[np.ndarray, np.ndarray]:
    """Symmetric. Returns the bytes, and the worth of one step over each reduced `axis`."""
    steps = np.maximum(np.abs(weight).max(axis, keepdims=True), 1e-6) / 127
    return np.rint(weight / steps).astype(np.int8), steps.ravel().astype(np.float32)
