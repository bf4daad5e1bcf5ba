"""A trained network's weights, read back from the graph that `export_graph` made of it."""

from typing import NamedTuple

import numpy as np
import onnx

from parsing_ext.spans.onnx_scorer import Inventory
from parsing_ext.spans.protocol import SpanScorer
from parsing_ext.spans.training.examples import Recipe
from parsing_ext.spans.transformer import Transformer
from parsing_ext.storage.checkpoint import digest
from treebanks.support.errors import SynparseError
from treebanks.support.json_arrays import unpack_json
from treebanks.vectors.word_vectors import WordVectors

Weights = dict[str, np.ndarray]  # float32, by their names in a `SpanNetwork`'s state

_ENCODER = ("opening", "closing", "spelling.weight")
_CONTEXT = ("context.centre", "context.scale", "context.narrow.bias")
_HEAD = ("chains", "chain_bias", "gap.bias", "label.weight", "label.bias", "tag.bias")
_GATES = [0, 2, 3, 1]  # torch's input, forget, cell and output gates, among ONNX's


class StoredNetwork(NamedTuple):
    """With all that it reads."""

    weights: Weights  # and "encoder.spread", if it reads vectors
    inventory: Inventory
    vectors: WordVectors | None
    transformer: Transformer | None
    digest: str

    def shape(self, recipe: Recipe) -> Recipe:
        """The recipe with this network's widths."""
        return recipe._replace(
            width=self.weights["encoder.layers.0.weight_hh_l0"].shape[1],
            spelling_width=self.weights["encoder.spelling.weight"].shape[1],
            span_width=self.weights["head.label.weight"].shape[1],
        )


def read_network(scorer: SpanScorer, vectors: WordVectors | None) -> StoredNetwork:
    arrays = scorer.fields()
    inventory = Inventory(**unpack_json(arrays["inventory"]))
    transformer = Transformer.from_arrays(arrays) if "transformer" in arrays else None
    try:
        graph = _Graph(onnx.load_from_string(arrays["graph"].tobytes()).graph)
        weights = graph.weights(has_vectors=inventory.dim > 0, has_context=transformer is not None)
    except (LookupError, ValueError) as error:
        raise SynparseError("its span scorer is not a network that synparse trains") from error
    return StoredNetwork(weights, inventory, vectors, transformer, digest(*arrays.values()))


class _Graph:
    """The exporter keeps most names. The other weights are found by the nodes that use them."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self._nodes = list(graph.node)
        self._makers = {name: node for node in graph.node for name in node.output}
        self._tensors = {tensor.name: tensor for tensor in graph.initializer}

    def weights(self, has_vectors: bool, has_context: bool) -> Weights:
        names = [f"encoder.{name}" for name in _ENCODER + _CONTEXT * has_context]
        names += [f"head.{name}" for name in _HEAD] + ["encoder.centre"] * has_vectors
        found = {name: self._value(self._stored_name(name)) for name in names}
        for layer in ["head.gap", "head.tag"] + ["encoder.context.narrow"] * has_context:
            bias = self._stored_name(f"{layer}.bias")
            (product,) = set(self._user(bias).input) - {bias}
            found[f"{layer}.weight"] = self._value(self._makers[product].input[1]).T
        if has_vectors:
            centred = self._user(self._stored_name("encoder.centre")).output[0]
            found["encoder.spread"] = self._value(self._user(centred).input[1])
        for depth, node in enumerate(n for n in self._nodes if n.op_type.endswith("LSTM")):
            found |= {f"encoder.layers.{depth}.{n}": part for n, part in self._lstm(node).items()}
        return found

    def _lstm(self, node: onnx.NodeProto) -> Weights:
        *matrices, biases = map(self._value, node.input[1:4])  # [directions, gates * width, ...]
        if node.op_type == "DynamicQuantizeLSTM":
            steps = [self._value(name)[..., None] for name in node.input[8:]]
            scaled = zip(matrices, steps[::2], steps[1::2], strict=True)
            matrices = [(matrix.mT - zero) * scale for matrix, scale, zero in scaled]
        names = "weight_ih", "weight_hh", "bias_ih", "bias_hh"
        return {
            f"{name}_l0{suffix}": np.concatenate(np.array(np.split(part, 4))[_GATES])
            for name, parts in zip(names, [*matrices, *np.split(biases, 2, 1)], strict=True)
            for suffix, part in zip(("", "_reverse"), parts, strict=True)
        }

    def _stored_name(self, name: str) -> str:
        """Format 1's network had no encoder and head, only their parts."""
        spellings = {f"network.{name}", f"network.{name.partition('.')[2]}"}
        (stored,) = spellings & (self._tensors.keys() | self._makers.keys())
        return stored

    def _user(self, name: str) -> onnx.NodeProto:
        (node,) = (node for node in self._nodes if name in node.input)
        return node

    def _value(self, name: str) -> np.ndarray:
        if name in self._tensors:
            return onnx.numpy_helper.to_array(self._tensors[name]).astype(np.float32)
        node = self._makers[name]
        if node.op_type == "Constant":
            return onnx.numpy_helper.to_array(node.attribute[0].t).astype(np.float32)
        if node.op_type not in ("Cast", "Identity"):
            raise ValueError(f"{name} is not a weight")
        return self._value(node.input[0])
