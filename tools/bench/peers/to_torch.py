"""Writes a graph as a pickled module, with PyTorch's fused attention and norm."""

from pathlib import Path

import torch
from ecphor.train.networks import NORM_EPSILON
from torch import Tensor, nn
from torch.nn import functional

from .graph import Graph, Node, attend


def layer_for(node: Node) -> nn.Module:
    shape = node.weight.shape
    layer: nn.Module
    if node.kind == "conv":
        layer = nn.Conv2d(shape[1], shape[0], shape[2], node.stride, node.padding)
    elif node.kind == "deconv":
        layer = nn.ConvTranspose2d(shape[0], shape[1], shape[2], node.stride, node.padding)
    elif node.kind in ("linear", "attention"):
        layer = nn.Linear(shape[1], shape[0])
    else:
        layer = nn.Identity()
    layer.weight, layer.bias = (nn.Parameter(torch.tensor(x)) for x in (node.weight, node.bias))
    return layer


class Network(nn.Module):
    def __init__(self, graph: Graph, dtype: torch.dtype) -> None:
        super().__init__()
        self.source, self.precision = graph, dtype
        self.layers = nn.ModuleList(map(layer_for, graph.nodes))

    def forward(self, x: Tensor) -> Tensor:
        images = self.source.part != "transformer"
        values = [x.to(self.precision).permute(0, 3, 1, 2) if images else x]
        for node, layer in zip(self.source.nodes, self.layers, strict=True):
            x = values[node.inputs[0]]
            if node.kind == "add":
                x = x + values[node.inputs[1]]
            elif node.kind == "embed":
                x = functional.embedding(x, layer.get_parameter("weight"))
                x = x + layer.get_parameter("bias")
            elif node.kind == "norm":
                x = functional.rms_norm(x, self.source.shapes[1][-1:], eps=NORM_EPSILON)
            else:
                x = attend(layer(x), node.heads) if node.kind == "attention" else layer(x)
            values.append(functional.relu(x) if node.relu else x)
        return (values[-1].permute(0, 2, 3, 1) if images else values[-1]).float()


def write(graph: Graph, setting: str, file: Path) -> None:
    dtype = torch.bfloat16 if "bf16" in setting else torch.float32
    network = Network(graph, dtype).to(dtype).eval().requires_grad_(False)
    if graph.part != "transformer":
        network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    torch.save(network, file)


def read(file: str, setting: str) -> nn.Module:
    """A quantized module does not survive pickling, so it is quantized here."""
    network = torch.load(file, weights_only=False)
    if "dynamic" in setting:
        from torch.ao.quantization import quantize_dynamic

        return quantize_dynamic(network, {nn.Linear})
    if "static" in setting:
        from torch.ao.quantization import get_default_qconfig_mapping, quantize_fx

        samples = torch.from_numpy(network.source.samples)
        network = quantize_fx.prepare_fx(network, get_default_qconfig_mapping(), (samples,))
        network(samples)
        return quantize_fx.convert_fx(network)
    return network
