"""A Hugging Face encoder: finding it, cutting off its upper layers, and exporting it as int8."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
import transformers
from huggingface_hub import errors, snapshot_download
from torch import Tensor, nn
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from parsing_ext.spans.pieces import WordPieces
from parsing_ext.spans.training.export import quantised, trace, without_notes
from parsing_ext.spans.transformer import INPUTS, OUTPUT, Transformer
from parsing_ext.storage.checkpoint import digest
from treebanks.support.errors import SynparseError, within

_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]
_LONGEST_WINDOW = 256  # pieces; attention's cost grows with the square
_SAFE = {"trust_remote_code": False, "local_files_only": True}


class Pretrained(nn.Module):
    """Gives each word the states of three layers: the last that is kept, and two lower ones."""

    def __init__(self, name: str, layers: int | None) -> None:
        super().__init__()
        with within(f"the encoder {name}"), _quietly():
            folder = _find(name)
            try:
                self._load(folder, layers)
            except SynparseError:
                raise
            except Exception as error:  # transformers has no narrower base class
                raise SynparseError(f"it does not load ({str(error).splitlines()[0]})") from error

    def _load(self, folder: Path, layers: int | None) -> None:
        config = transformers.AutoConfig.from_pretrained(folder, **_SAFE)
        if config.is_encoder_decoder or config.model_type not in MODEL_FOR_MASKED_LM_MAPPING_NAMES:
            raise SynparseError(f"a {config.model_type} model is not a BERT-like text encoder")
        if not any(folder.glob("*.safetensors")):
            raise SynparseError(
                "it has no weights as safetensors, and a pickle is not loaded since it can run "
                "code; if you trust it, convert it with save_pretrained()"
            )
        depth = config.num_hidden_layers
        if (layers or 0) > depth:
            raise SynparseError(f"`encoder_layers` is {layers}, but it has {depth}")
        # The upper layers add little to syntax. A shallow encoder needs all of its own.
        kept = config.num_hidden_layers = layers or max(depth // 2, min(depth, 6))
        self._read = sorted({-(-kept * quarters // 4) for quarters in (2, 3, 4)})
        self.width = len(self._read) * config.hidden_size
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_SAFE)
        if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
            raise SynparseError("it has no tokenizer that the tokenizers library can run")
        # RoBERTa's positions start at 2.
        longest = min(getattr(config, "max_position_embeddings", 512) - 2, _LONGEST_WINDOW)
        self.pieces = WordPieces(tokenizer.backend_tokenizer.to_str(), longest)
        options = {"use_safetensors": True, "attn_implementation": "eager", **_SAFE}
        with torch.random.fork_rng([]):  # it fills what the file lacks with random numbers
            model, report = transformers.AutoModel.from_pretrained(
                folder, config=config, output_loading_info=True, **options
            )
        if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
            raise SynparseError(f"its weights lack {missing[0]}, which its config calls for")
        self.model = model.float()
        self.model.get_input_embeddings().requires_grad_(False)  # most pieces are never seen

    def digest(self) -> str:
        weights = (w for name, w in self.model.state_dict().items() if "pooler" not in name)
        return digest(self.pieces.tokenizer.encode(), *map(Tensor.numpy, weights))

    def forward(self, ids: Tensor, pooling: Tensor, mask: Tensor | None = None) -> Tensor:
        """From [windows, pieces] and [windows, words, pieces] to [windows, words, width]."""
        layers = self.model(ids, attention_mask=mask, output_hidden_states=True).hidden_states
        return pooling @ torch.cat([layers[layer] for layer in self._read], -1)

    def read(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """[words, sentences, width], with zeros past a sentence's end."""
        owned = [(n, w) for n, words in enumerate(sentences) for w in self.pieces.windows(words)]
        shape = len(owned), max(map(len, sentences)), max(len(w.ids) for _, w in owned)
        pooling, mask = torch.zeros(shape), torch.zeros(shape[::2], dtype=torch.int64)
        ids = torch.full_like(mask, self.model.config.pad_token_id or 0)
        for row, (_, window) in enumerate(owned):
            words, pieces = window.pooling.shape
            ids[row, :pieces], mask[row, :pieces] = torch.from_numpy(window.ids), 1
            pooling[row, :words, :pieces] = torch.from_numpy(window.pooling)
        parts = self(*(each.to(self.model.device) for each in (ids, pooling, mask))).float()
        owners = torch.tensor([owner for owner, _ in owned], device=parts.device)
        whole = parts.new_zeros(len(sentences), *parts.shape[1:]).index_add(0, owners, parts)
        return whole.transpose(0, 1)

    def export(self) -> Transformer:
        example = next(self.pieces.windows(["An", "example", "."]))
        axes = {
            INPUTS[0]: {0: "pieces"},
            INPUTS[1]: {0: "words", 1: "pieces"},
            OUTPUT: {0: "words"},
        }
        with _quietly():
            graph = trace(_OneWindow(self), tuple(map(torch.from_numpy, example)), axes)
        return Transformer(quantised(graph).SerializeToString(), self.pieces)


class _OneWindow(nn.Module):
    def __init__(self, pretrained: Pretrained) -> None:
        super().__init__()
        self.pretrained = pretrained

    def forward(self, ids: Tensor, pooling: Tensor) -> Tensor:
        return self.pretrained(ids[None], pooling[None])[0]


def _find(name: str) -> Path:
    """The folder of that name, or of that model from the hub, which keeps it for next time."""
    if (folder := Path(name).expanduser()).is_dir():
        if not (folder / "config.json").is_file():
            raise SynparseError("the folder has no config.json")
        return folder
    try:
        return Path(snapshot_download(name, allow_patterns=_FILES, ignore_patterns="*/*"))
    except (
        errors.LocalEntryNotFoundError,
        errors.HfHubHTTPError,
        errors.HFValidationError,
    ) as error:
        not_cached = isinstance(error, errors.LocalEntryNotFoundError)
        if not_cached and not isinstance(error.__cause__, errors.HfHubHTTPError):
            raise SynparseError("the hub cannot be reached; give a folder that holds it") from error
        raise SynparseError(
            "it is neither a folder nor a model that the Hugging Face hub will give"
        ) from error


@contextmanager
def _quietly() -> Iterator[None]:
    """Without the libraries' bars, and their notes on the layers that we leave out."""
    settings = transformers.utils.logging
    had_bars = settings.is_progress_bar_enabled()
    settings.disable_progress_bar()
    try:
        with without_notes():
            yield
    finally:
        if had_bars:
            settings.enable_progress_bar()
