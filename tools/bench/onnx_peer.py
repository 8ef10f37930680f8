"""A checkpoint's transformer in ONNX Runtime, in each of the settings that might be its fastest."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from ecphor.train.networks import NORM_EPSILON, Model
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization
from onnxruntime.transformers.optimizer import optimize_model

Tokens = NDArray[np.int64]
RUNTIME_ONLY = ("SimplifiedLayerNormalization", "Attention")


class Graph:
    """Written by hand, so that it can use the runtime's fused operators."""

    def __init__(self, model: Model, *, fused_attention: bool) -> None:
        self.shape = shape = model.shape
        self.weights = {k: v.numpy() for k, v in model.transformer.state_dict().items()}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

        x = self.add("Gather", self.weights["tokens"], "tokens")
        x = self.add("Add", x, self.weights["positions"])
        attend = self.fused_attention if fused_attention else self.attention
        for layer in (f"layers.{index}." for index in range(shape.layers)):
            x = self.add("Add", x, self.linear(attend(self.norm(x), layer), layer + "mix"))
            hidden = self.add("Relu", self.linear(self.norm(x), layer + "expand"))
            x = self.add("Add", x, self.linear(hidden, layer + "contract"))
        logits = self.linear(self.norm(x), "head")

        value = helper.make_tensor_value_info
        known = [self.known(n.output[0]) for n in self.nodes if n.op_type in RUNTIME_ONLY]
        graph = helper.make_graph(
            self.nodes,
            "transformer",
            [value("tokens", TensorProto.INT64, [1, shape.cells])],
            [value(logits, TensorProto.FLOAT, [1, shape.cells, shape.codes])],
            self.constants,
            value_info=known,
        )
        sets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        self.model = helper.make_model(graph, opset_imports=sets, ir_version=9)

    def known(self, name: str) -> onnx.ValueInfoProto:
        """ONNX cannot infer the output of an operator that only the runtime has."""
        sizes = [1, self.shape.cells, self.shape.width]
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, sizes)

    def add(self, operator: str, *inputs: str | NDArray[np.generic], **attributes: object) -> str:
        names = []
        for each in inputs:
            if not isinstance(each, str):
                self.constants.append(numpy_helper.from_array(each, f"c{len(self.constants)}"))
            names.append(each if isinstance(each, str) else self.constants[-1].name)
        name = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], name, **attributes))  # type: ignore[arg-type]
        return name

    def norm(self, x: str) -> str:
        gains = np.ones(self.shape.width, np.float32)
        return self.add("SimplifiedLayerNormalization", x, gains, epsilon=NORM_EPSILON)

    def linear(self, x: str, name: str, factor: float = 1) -> str:
        product = self.add("MatMul", x, self.weights[name + ".weight"].T * factor)
        return self.add("Add", product, self.weights[name + ".bias"] * factor)

    def attention(self, x: str, layer: str) -> str:
        cells, width, heads = self.shape.cells, self.shape.width, self.shape.heads

        def split(name: str, order: list[int], factor: float = 1) -> str:
            whole = self.linear(x, layer + name, factor)
            parts = self.add("Reshape", whole, np.array([cells, heads, width // heads]))
            return self.add("Transpose", parts, perm=order)

        queries = split("query", [1, 0, 2], (width // heads) ** -0.5)
        weights = self.add("Softmax", self.add("MatMul", queries, split("key", [1, 2, 0])))
        mixed = self.add("MatMul", weights, split("value", [1, 0, 2]))
        joined = self.add("Transpose", mixed, perm=[1, 0, 2])
        return self.add("Reshape", joined, np.array([1, cells, width]))

    def fused_attention(self, x: str, layer: str) -> str:
        weight, bias = (
            np.concatenate([self.weights[f"{layer}{n}.{part}"] for n in ("query", "key", "value")])
            for part in ("weight", "bias")
        )
        heads = self.shape.heads
        return self.add("Attention", x, weight.T, bias, num_heads=heads, domain="com.microsoft")


class Samples(quantization.CalibrationDataReader):
    def __init__(self, tokens: Tokens) -> None:
        self.rest = iter(tokens)

    def get_next(self) -> dict[str, Tokens] | None:
        grid = next(self.rest, None)
        return None if grid is None else {"tokens": grid[None]}


def settings(model: Model, tokens: Tokens, folder: Path) -> Iterator[tuple[str, Path]]:
    """Each setting's name and its file, which the next one replaces."""
    plain, made = folder / "plain.onnx", folder / "made.onnx"
    floats = {"DefaultTensorType": TensorProto.FLOAT}
    for name, fused in (("", False), (", fused attention", True)):
        onnx.save(Graph(model, fused_attention=fused).model, plain)
        yield "float" + name, plain
        sizes = {"num_heads": model.shape.heads, "hidden_size": model.shape.width}
        optimize_model(str(plain), "bert", **sizes).save_model_to_file(str(made))
        yield "float, transformer optimiser" + name, made
        for kinds in (["MatMul"], ["MatMul", "Attention"])[: 1 + fused]:
            quantization.quantize_dynamic(plain, made, kinds, extra_options=floats)
            yield f"dynamic int8 {'+'.join(kinds)}{name}", made
        for kinds in (["MatMul"], ["MatMul", "Add", "Relu", "Softmax", "Reshape", "Transpose"]):
            quantization.quantize_static(
                plain,
                made,
                Samples(tokens),
                op_types_to_quantize=kinds,
                activation_type=quantization.QuantType.QUInt8,
                extra_options=floats,
            )
            yield f"static int8 {'MatMul' if len(kinds) == 1 else 'throughout'}{name}", made


def runner(file: Path, tokens: Tokens, logits: NDArray[np.float32]) -> Callable[[], None]:
    """One pass on one thread, with both arrays bound beforehand so that nothing is copied."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
    binding = session.io_binding()
    binding.bind_cpu_input("tokens", tokens[None])
    output = onnxruntime.OrtValue.ortvalue_from_numpy(logits[None])
    binding.bind_ortvalue_output(session.get_outputs()[0].name, output)
    return lambda: session.run_with_iobinding(binding)
