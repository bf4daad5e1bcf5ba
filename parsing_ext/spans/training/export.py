"""From a trained network to the ONNX graph that a model stores."""

import io
import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from parsing_ext.spans.onnx_scorer import INPUTS, OUTPUTS
from parsing_ext.spans.spelling import FEATURES_PER_WORD
from parsing_ext.spans.training.network import SpanNetwork

# A network is surer of its training trees than it should be of new text.
_TEMPERATURE = 1.25


class OneSentence(nn.Module):
    """The network with the inputs and outputs that `OnnxScorer` expects."""

    def __init__(self, network: SpanNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, features: Tensor, vectors: Tensor, starts: Tensor, ends: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        words = self.network.encoder.embed(features[:, None], vectors[:, None])
        chains, tags = self.network(words, starts, ends)
        chains = chains.squeeze(1) / _TEMPERATURE
        shares = chains.softmax(-1)
        # The log of the sum of exponentials, without taking them all a second time.
        brackets = chains.amax(-1) - shares.amax(-1).log()
        return brackets, shares @ self.network.head.chains, tags.squeeze(1).log_softmax(-1)


def export_graph(network: SpanNetwork) -> bytes:
    features = torch.zeros(3, FEATURES_PER_WORD, dtype=torch.int64)
    example = features, torch.ones(3, network.encoder.inputs), *torch.triu_indices(4, 4, 1)
    lengths = ("words", "words", "spans", "spans", "spans", "spans", "words")
    axes = {name: {0: length} for name, length in zip(INPUTS + OUTPUTS, lengths, strict=True)}
    model = quantised(trace(OneSentence(network), example, axes), ["LSTM"])
    _halve_weights(model.graph)
    return model.SerializeToString()


def trace(
    module: nn.Module, example: tuple[Tensor, ...], axes: dict[str, dict[int, str]]
) -> onnx.ModelProto:
    """`axes` names the inputs and then the outputs, each with the axes whose length varies."""
    stream = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about the exporter's age, and batches that we never run
        torch.onnx.export(
            module.cpu().eval(),
            example,
            stream,
            input_names=list(axes)[: len(example)],
            output_names=list(axes)[len(example) :],
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,  # the newer exporter fixes an LSTM's length
        )
    return onnx.load_from_string(stream.getvalue())


def quantised(model: onnx.ModelProto, operators: list[str] | None = None) -> onnx.ModelProto:
    """With weights of seven bits, since CPUs without VNNI overflow on eight."""
    with without_notes(), tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "int8")
        quantize_dynamic(model, file, operators, per_channel=True, reduce_range=True)
        return onnx.load_from_string(file.read_bytes())


@contextmanager
def without_notes() -> Iterator[None]:
    """Silence the libraries' logs."""
    disabled, handlers = logging.root.manager.disable, list(logging.root.handlers)
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(disabled)
        logging.root.handlers[:] = handlers  # the quantiser's first note installs one


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Store matrices as float16. ONNX Runtime widens them once, when it loads the graph."""
    for tensor in graph.initializer:
        is_matrix = tensor.data_type == onnx.TensorProto.FLOAT and len(tensor.dims) > 1
        if is_matrix and not tensor.name.endswith("_scale"):
            name, values = tensor.name, onnx.numpy_helper.to_array(tensor)
            tensor.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            cast = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
