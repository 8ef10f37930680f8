"""Runs a converted network in each peer. A peer is imported only when it is used."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass
class Network:
    """Write into `input`, then `run`. Images are (height, width, channels)."""

    input: np.ndarray
    run: Callable[[], np.ndarray]


def onnx_runtime(file: str, setting: str, example: np.ndarray, threads: int) -> Network:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
    result, binding = session.get_outputs()[0], session.io_binding()
    given, output = example[None].copy(), np.empty(result.shape, np.float32)
    binding.bind_cpu_input("input", given)
    binding.bind_ortvalue_output(result.name, onnxruntime.OrtValue.ortvalue_from_numpy(output))
    first, invoke = output[0], session.run_with_iobinding

    def run() -> np.ndarray:
        invoke(binding)
        return first

    return Network(given[0], run)


def openvino(file: str, setting: str, example: np.ndarray, threads: int) -> Network:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # so it reports to no one
    import openvino

    options = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads,
        "INFERENCE_PRECISION_HINT": "bf16" if "bf16" in setting else "f32",
        "ENABLE_CPU_PINNING": False,
    }
    request = openvino.Core().compile_model(file, "CPU", options).create_infer_request()
    given, output = request.get_input_tensor().data[0], request.get_output_tensor().data[0]
    given[...] = example
    # The base class's call skips the Python that sorts out the arguments.
    invoke, bound = super(openvino.InferRequest, request).infer, request.get_input_tensor()

    def run() -> np.ndarray:
        invoke(bound, True, False)
        return output

    return Network(given, run)


def litert(file: str, setting: str, example: np.ndarray, threads: int) -> Network:
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(file, num_threads=threads)
    interpreter.allocate_tensors()

    def tensor(details: list[dict[str, int]]) -> np.ndarray:
        """LiteRT will not run while it sees a view of a tensor, so this one is by address."""
        view = interpreter.tensor(details[0]["index"])()
        memory = (np.ctypeslib.as_ctypes_type(view.dtype) * view.size).from_address(
            view.ctypes.data
        )
        return np.ctypeslib.as_array(memory).reshape(view.shape[1:])

    source, given = tensor(interpreter.get_input_details()), example.copy()
    output = tensor(interpreter.get_output_details())

    def run() -> np.ndarray:
        source[...] = given  # a run may overwrite its input
        interpreter.invoke()
        return output

    return Network(given, run)


def ncnn(file: str, setting: str, example: np.ndarray, threads: int) -> Network:
    import ncnn

    net = ncnn.Net()
    net.opt.num_threads, net.opt.use_bf16_storage = threads, "bf16" in setting
    if net.load_param(file) or net.load_model(file.removesuffix("param") + "bin"):
        raise ValueError("ncnn cannot load it")
    images = example.ndim == 3
    planes = example.transpose(2, 0, 1).copy() if images else example.copy()
    source = ncnn.Mat(planes).clone()
    given, last = np.asarray(source), net.output_indexes()[0]
    held = [source]  # an array does not keep its Mat alive

    def run() -> np.ndarray:
        extractor = net.create_extractor()
        extractor.input(0, source)
        _, held[0] = extractor.extract(last)
        return np.asarray(held[0]).transpose(1, 2, 0) if images else np.asarray(held[0])

    return Network(given.transpose(1, 2, 0) if images else given.view(example.dtype), run)


def pytorch(file: str, setting: str, example: np.ndarray, threads: int) -> Network:
    import torch

    from .to_torch import read

    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    network, given = read(file, setting), torch.tensor(example[None])
    forward = torch.inference_mode()(network.forward)
    return Network(given.numpy()[0], lambda: forward(given).numpy()[0])


LOADERS = {
    "ONNX Runtime": onnx_runtime,
    "OpenVINO": openvino,
    "LiteRT": litert,
    "ncnn": ncnn,
    "PyTorch": pytorch,
}
