"""Writes a graph for ONNX Runtime and OpenVINO. By hand, so that it can use fused operators."""

from pathlib import Path

import numpy as np
import onnx
from ecphor.train.networks import NORM_EPSILON
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization
from onnxruntime.transformers.optimizer import optimize_model

from .graph import Graph, Node

PRODUCTS = ["MatMul", "Conv", "ConvTranspose"]


class Writer:
    def __init__(self, graph: Graph, *, standard: bool, fused_attention: bool) -> None:
        self.standard, self.fused_attention = standard, fused_attention
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.known: list[onnx.ValueInfoProto] = []
        value, images = helper.make_tensor_value_info, graph.part != "transformer"
        names = [self.add("Transpose", "input", perm=[0, 3, 1, 2]) if images else "input"]
        for node, shape in zip(graph.nodes, graph.shapes[1:], strict=True):
            x = self.convert(node, [names[index] for index in node.inputs], shape)
            if self.nodes[-1].op_type in ("SimplifiedLayerNormalization", "Attention"):
                self.known.append(value(x, TensorProto.FLOAT, shape))  # ONNX cannot infer these
            names.append(self.add("Relu", x) if node.relu else x)
        output = self.add("Transpose", names[-1], perm=[0, 2, 3, 1]) if images else names[-1]
        whole = helper.make_graph(
            self.nodes,
            graph.part,
            [value("input", TensorProto.FLOAT if images else TensorProto.INT32, graph.shapes[0])],
            [value(output, TensorProto.FLOAT, graph.shapes[-1])],
            self.constants,
            value_info=self.known,
        )
        sets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        self.model = helper.make_model(whole, opset_imports=sets, ir_version=9)

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: object) -> str:
        names = []
        for each in inputs:
            if not isinstance(each, str):
                self.constants.append(numpy_helper.from_array(each, f"c{len(self.constants)}"))
            names.append(each if isinstance(each, str) else self.constants[-1].name)
        name = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], name, **attributes))  # type: ignore[arg-type, unused-ignore]
        return name

    def convert(self, node: Node, inputs: list[str], shape: list[int]) -> str:
        x = inputs[0]
        match node.kind:
            case "conv" | "deconv":
                operator = "Conv" if node.kind == "conv" else "ConvTranspose"
                sizes = {"strides": [node.stride] * 2, "pads": [node.padding] * 4}
                return self.add(operator, x, node.weight, node.bias, **sizes)
            case "add":
                return self.add("Add", *inputs)
            case "embed":
                return self.add("Add", self.add("Gather", node.weight, x), node.bias)
            case "norm":
                return self.norm(x, shape[-1])
            case "attention":
                return self.attention(x, node, shape)
        return self.linear(x, node.weight, node.bias)

    def linear(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        return self.add("Add", self.add("MatMul", x, weight.T), bias)

    def norm(self, x: str, width: int) -> str:
        gains = np.ones(width, np.float32)
        if not self.standard:
            return self.add("SimplifiedLayerNormalization", x, gains, epsilon=NORM_EPSILON)
        two, one, epsilon = (np.array(each, np.float32) for each in (2, 1, NORM_EPSILON))
        mean = self.add("ReduceMean", self.add("Pow", x, two), axes=[-1])
        factor = self.add("Div", one, self.add("Sqrt", self.add("Add", mean, epsilon)))
        return self.add("Mul", self.add("Mul", x, factor), gains)

    def attention(self, x: str, node: Node, shape: list[int]) -> str:
        heads, (_, cells, width) = node.heads, shape
        if self.fused_attention:
            domain = "com.microsoft"
            return self.add(
                "Attention", x, node.weight.T, node.bias, num_heads=heads, domain=domain
            )

        def split(index: int, order: list[int], factor: float = 1) -> str:
            weight, bias = (np.split(each, 3)[index] * factor for each in (node.weight, node.bias))
            sizes = np.array([1, cells, heads, width // heads])
            parts = self.add("Reshape", self.linear(x, weight, bias), sizes)
            return self.add("Transpose", parts, perm=order)

        queries = split(0, [0, 2, 1, 3], (width // heads) ** -0.5)
        weights = self.add("Softmax", self.add("MatMul", queries, split(1, [0, 2, 3, 1])))
        mixed = self.add("MatMul", weights, split(2, [0, 2, 1, 3]))
        return self.add("Reshape", self.add("Transpose", mixed, perm=[0, 2, 1, 3]), np.array(shape))


class Samples(quantization.CalibrationDataReader):
    def __init__(self, samples: np.ndarray) -> None:
        self.rest = iter(samples)

    def get_next(self) -> dict[str, np.ndarray] | None:
        sample = next(self.rest, None)
        return None if sample is None else {"input": sample[None]}


def write(graph: Graph, setting: str, file: Path, *, standard: bool = False) -> None:
    """`standard` keeps to the operators that every runtime has."""
    model = Writer(graph, standard=standard, fused_attention="fused" in setting).model
    onnx.save(model, file)
    extra = {"DefaultTensorType": TensorProto.FLOAT}
    if "optimiser" in setting:
        heads = max(node.heads for node in graph.nodes)
        optimize_model(str(file), "bert", heads, graph.shapes[1][-1]).save_model_to_file(str(file))
    if "dynamic" in setting:
        kinds = ["MatMul", "Conv"] + ["Attention"] * ("int8 attention" in setting)
        quantization.quantize_dynamic(file, file, kinds, extra_options=extra)
    elif "static" in setting:
        kinds = [*PRODUCTS, "Add", "Relu", "Softmax", "Reshape", "Transpose"]
        if "products" in setting:
            kinds = PRODUCTS
        elif "forward" in setting:  # ONNX Runtime has no int8 kernel for a transposed convolution
            kinds = ["Conv", "Add", "Relu"]
        constants = {each.name for each in model.graph.initializer}
        scores = [
            node.name
            for node in model.graph.node
            if node.op_type == "MatMul" and node.input[1] not in constants
        ]
        quantization.quantize_static(
            file,
            file,
            Samples(graph.samples),
            op_types_to_quantize=kinds,
            nodes_to_exclude=scores if "weighted" in setting else [],
            activation_type=quantization.QuantType.QUInt8,
            extra_options=extra
            | {"OpTypesToExcludeOutputQuantization": PRODUCTS * ("weighted" in setting)},
        )
