"""Writes a graph as ncnn's pair of files."""

from pathlib import Path

import numpy as np
from ecphor.train.networks import NORM_EPSILON

from .graph import Graph, Node, to_int8

FLOAT_TAG, INT8_TAG = bytes(4), (0x000D4B38).to_bytes(4, "little")


class Writer:
    def __init__(self, graph: Graph, setting: str) -> None:
        self.graph, self.setting, self.int8 = graph, setting, "int8" in setting
        self.lines: list[str] = []
        self.data = bytearray()
        self.blobs = 0
        # A blob has one reader, so a value has a copy for each of its own.
        copies = [self.split(self.add("Input", [], {}), 0)]
        for index, node in enumerate(graph.nodes, 1):
            if node.kind == "linear" and graph.nodes[index - 2].kind == "attention":
                x = copies[-1].pop()  # ncnn's attention has the mix inside
            else:
                x = self.convert(node, [copies[each].pop() for each in node.inputs], index)
            copies.append(self.split(x, index))

    def add(self, kind: str, inputs: list[str], options: dict[int, float], outputs: int = 1) -> str:
        names = [f"b{self.blobs + index}" for index in range(outputs)]
        self.blobs += outputs
        words = [kind, f"l{len(self.lines)}", len(inputs), outputs, *inputs, *names]
        self.lines.append(" ".join(map(str, words + [f"{k}={v}" for k, v in options.items()])))
        return names[0]

    def split(self, x: str, index: int) -> list[str]:
        readers = sum(node.inputs.count(index) for node in self.graph.nodes)
        if readers < 2:
            return [x]
        self.add("Split", [x], {}, readers)
        return [f"b{self.blobs - 1 - each}" for each in range(readers)]

    def floats(self, *arrays: np.ndarray | float) -> None:
        for array in arrays:
            self.data += np.asarray(array, np.float32).tobytes()

    def matrix(self, weight: np.ndarray, int8: bool, *, by_row: bool = True) -> np.ndarray:
        """Returns what the int8 weights were multiplied by."""
        values, steps = to_int8(weight, tuple(range(1, weight.ndim)) if by_row else None)
        self.data += INT8_TAG + values.tobytes() if int8 else FLOAT_TAG + weight.tobytes()
        self.data += bytes(-len(self.data) % 4)
        return 1 / steps

    def static(self, node: Node) -> None:
        factors = self.matrix(node.weight, self.int8)
        self.floats(node.bias)
        if self.int8:
            self.floats(factors, 127 / max(map(abs, self.graph.ranges[node.inputs[0]])))

    def convert(self, node: Node, inputs: list[str], index: int) -> str:
        width, weight, relu = self.graph.shapes[index][-1], node.weight, int(node.relu)
        window = {0: width, 1: weight.shape[-1], 3: node.stride, 4: node.padding, 5: 1}
        window |= {6: weight.size, 9: relu}
        match node.kind:
            case "conv":
                self.static(node)  # the runtime fuses no requantization unless it is asked to
                readers = [each.kind for each in self.graph.nodes if index in each.inputs]
                chained = self.int8 and readers == ["conv"]
                if chained:
                    self.floats(127 / max(map(abs, self.graph.ranges[index])))
                return self.add("Convolution", inputs, window | {8: self.int8 + 100 * chained})
            case "deconv":
                self.matrix(weight.swapaxes(0, 1), False)
                self.floats(node.bias)
                return self.add("Deconvolution", inputs, {**window})
            case "embed":
                self.matrix(weight, False)
                self.floats(node.bias)
                rows = self.add("Embed", inputs, {0: width, 1: len(weight), 3: weight.size})
                positions = self.add("MemoryData", [], {0: width, 1: len(node.bias)})
                return self.add("BinaryOp", [rows, positions], {})
            case "norm":
                return self.add("RMSNorm", inputs, {0: width, 1: NORM_EPSILON, 2: 0})
            case "attention":
                return self.attention(node, self.graph.nodes[index], inputs)
            case "linear" if "InnerProduct" in self.setting:
                self.static(node)
                sizes = {0: width, 1: 1, 2: weight.size, 8: int(self.int8), 9: relu}
                return self.add("InnerProduct", inputs, {**sizes})
            case "linear":
                factor = self.matrix(weight, self.int8, by_row=False)
                self.matrix(node.bias, False)
                self.floats(*[factor] * self.int8)
                sizes = {3: 1, 5: 1, 6: 1, 8: width, 9: weight.shape[1], 10: 4, 18: 2 * self.int8}
                x = self.add("Gemm", inputs, {**sizes})
            case _:
                x = self.add("BinaryOp", inputs, {})
        return self.add("ReLU", [x], {}) if relu else x

    def attention(self, node: Node, mix: Node, inputs: list[str]) -> str:
        factors = []
        for weight, bias in zip(np.split(node.weight, 3), np.split(node.bias, 3), strict=True):
            factors.append(self.matrix(weight, self.int8))
            self.floats(bias)
        factors.append(self.matrix(mix.weight, self.int8, by_row=False))
        self.floats(mix.bias, *factors * self.int8)
        sizes = {0: len(mix.bias), 1: node.heads, 2: mix.weight.size, 18: 2 * self.int8}
        return self.add("MultiHeadAttention", inputs, {**sizes})


def write(graph: Graph, setting: str, file: Path) -> None:
    writer = Writer(graph, setting)
    file.with_suffix(".bin").write_bytes(writer.data)
    file.write_text(
        "\n".join(["7767517", f"{len(writer.lines)} {writer.blobs}", *writer.lines, ""])
    )
