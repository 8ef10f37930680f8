"""Writes a graph as a LiteRT flatbuffer, of operators that XNNPACK takes."""

from pathlib import Path

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ecphor.train.networks import NORM_EPSILON

from .graph import Graph, Node, to_int8

TYPES = {"float32": "FLOAT32", "int32": "INT32", "int8": "INT8"}
Operand = int | np.ndarray


class Writer:
    """A value is turned from float to int8, or back, when an operator first needs it so."""

    def __init__(self, graph: Graph, setting: str) -> None:
        self.graph, self.setting = graph, setting
        self.model, self.net = schema.ModelT(), schema.SubGraphT()
        self.model.version, self.model.subgraphs = 3, [self.net]
        self.model.buffers, self.model.operatorCodes = [schema.BufferT()], []
        self.net.tensors, self.net.operators = [], []
        self.net.inputs = [self.tensor(graph.shapes[0], graph.samples.dtype.name)]
        self.forms = {(0, False): self.net.inputs[0]}
        for index, node in enumerate(graph.nodes, 1):
            int8 = "static" in setting and (graph.part != "transformer" or node.kind == "linear")
            inputs = [self.form(each, int8) for each in node.inputs]
            self.forms[index, int8] = self.convert(node, inputs, self.value(index, int8))
        self.net.outputs = [self.form(len(graph.nodes), False)]

    def tensor(self, shape: list[int], dtype: str = "float32") -> int:
        tensor = schema.TensorT()
        tensor.shape, tensor.type = shape, getattr(schema.TensorType, TYPES[dtype])
        self.net.tensors.append(tensor)
        return len(self.net.tensors) - 1

    def scaled(self, index: int, steps: np.ndarray, zero: int = 0) -> int:
        scales = self.net.tensors[index].quantization = schema.QuantizationParametersT()
        scales.scale, scales.zeroPoint = steps.tolist(), [zero] * len(steps)
        return index

    def constant(self, array: np.ndarray) -> int:
        index, buffer = self.tensor(list(array.shape), array.dtype.name), schema.BufferT()
        buffer.data = np.frombuffer(array.tobytes(), np.uint8)
        self.net.tensors[index].buffer = len(self.model.buffers)
        self.model.buffers.append(buffer)
        return index

    def value(self, index: int, int8: bool) -> int:
        if not int8:
            return self.tensor(self.graph.shapes[index])
        low, high = self.graph.ranges[index]
        step = (high - low) / 255
        tensor = self.tensor(self.graph.shapes[index], "int8")
        return self.scaled(tensor, np.array([step]), round(-128 - low / step))

    def form(self, index: int, int8: bool) -> int:
        if (index, int8) not in self.forms:
            name, other = "QUANTIZE" if int8 else "DEQUANTIZE", self.forms[index, not int8]
            self.forms[index, int8] = self.add(name, [other], self.value(index, int8))
        return self.forms[index, int8]

    def add(
        self, name: str, inputs: list[Operand], out: int | list[int], kind: str = "", **set: object
    ) -> int:
        """`out` is a tensor, or the shape of a new one. `kind` and `set` are the options."""
        code, operator = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = getattr(schema.BuiltinOperator, name)
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        operator.opcodeIndex = len(self.model.operatorCodes)
        operator.inputs = [self.constant(x) if isinstance(x, np.ndarray) else x for x in inputs]
        operator.outputs = [self.tensor(out) if isinstance(out, list) else out]
        if kind:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, f"{kind}Options")
            operator.builtinOptions = getattr(schema, f"{kind}OptionsT")()
            vars(operator.builtinOptions).update(set)
        self.model.operatorCodes.append(code)
        self.net.operators.append(operator)
        return operator.outputs[0]

    def weights(self, x: int, weight: np.ndarray, bias: np.ndarray) -> list[Operand]:
        if "int8" not in self.setting:
            return [weight, bias]
        values, steps = to_int8(weight, tuple(range(1, weight.ndim)))
        matrix = self.scaled(self.constant(values), steps)
        if self.net.tensors[x].quantization is None:
            return [matrix, bias]
        steps = steps * np.float32(self.net.tensors[x].quantization.scale[0])
        return [matrix, self.scaled(self.constant(np.rint(bias / steps).astype(np.int32)), steps)]

    def linear(self, x: int, node: Node, out: int | list[int]) -> int:
        inputs = [x, *self.weights(x, node.weight, node.bias)]
        options = {"keepNumDims": True, "fusedActivationFunction": int(node.relu)}
        return self.add("FULLY_CONNECTED", inputs, out, "FullyConnected", **options)

    def convert(self, node: Node, inputs: list[int], out: int) -> int:
        x, shape = inputs[0], self.net.tensors[out].shape
        relu = {"fusedActivationFunction": int(node.relu)}
        window = {"strideW": node.stride, "strideH": node.stride, **relu}
        match node.kind:
            case "conv":
                weights = self.weights(x, node.weight.transpose(0, 2, 3, 1), node.bias)
                return self.add("CONV_2D", [x, *weights], out, "Conv2D", **window)
            case "deconv":
                weight, bias = self.weights(x, node.weight.transpose(1, 2, 3, 0), node.bias)
                operands = [np.array(shape, np.int32), weight, x, bias]
                return self.add("TRANSPOSE_CONV", operands, out, "TransposeConv", **window)
            case "add":
                return self.add("ADD", [*inputs], out, "Add", **relu)
            case "embed":
                rows = self.add("GATHER", [node.weight, x], shape, "Gather")
                return self.add("ADD", [rows, node.bias], out, "Add")
            case "norm":
                squares, column = self.add("SQUARE", [x], shape), [*shape[:-1], 1]
                axis, epsilon = np.array([2], np.int32), np.array([NORM_EPSILON], np.float32)
                mean = self.add("MEAN", [squares, axis], column, "Reducer", keepDims=True)
                factor = self.add(
                    "RSQRT", [self.add("ADD", [mean, epsilon], column, "Add")], column
                )
                return self.add("MUL", [x, factor], out, "Mul")
            case "attention":
                return self.attention(x, node, out)
        return self.linear(x, node, out)

    def attention(self, x: int, node: Node, out: int) -> int:
        shape, heads = self.net.tensors[out].shape, node.heads
        cells, depth = shape[1], shape[2] // heads
        by_cell, by_head = [1, cells, heads, depth], [1, heads, cells, depth]
        swap, square = np.array([0, 2, 1, 3], np.int32), [1, heads, cells, cells]

        def split(index: int, factor: float = 1) -> int:
            weight, bias = (np.split(each, 3)[index] * factor for each in (node.weight, node.bias))
            whole = self.linear(x, Node("linear", [], weight, bias), shape)
            parts = self.add("RESHAPE", [whole, np.array(by_cell, np.int32)], by_cell)
            return self.add("TRANSPOSE", [parts, swap], by_head)

        pair: list[Operand] = [split(0, depth**-0.5), split(1)]
        scores = self.add("BATCH_MATMUL", pair, square, "BatchMatMul", adjY=True)
        weights = self.add("SOFTMAX", [scores], square, "Softmax", beta=1.0)
        mixed = self.add("BATCH_MATMUL", [weights, split(2)], by_head, "BatchMatMul")
        joined = self.add("TRANSPOSE", [mixed, swap], by_cell)
        return self.add("RESHAPE", [joined, np.array(shape, np.int32)], out)


def write(graph: Graph, setting: str, file: Path) -> None:
    builder = flatbuffers.Builder()
    builder.Finish(Writer(graph, setting).model.Pack(builder), file_identifier=b"TFL3")
    file.write_bytes(builder.Output())
