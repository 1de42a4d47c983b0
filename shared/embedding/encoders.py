"""Running a model: compiled, on the CPU, or through torch on a GPU. Vectors have unit length."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .model import GRAPH, TOKENIZER, WEIGHTS, CompiledModel

# These stop the model libraries from reporting to their makers, and are read as those are imported.
# Whatever runs or compiles a model imports this module first.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
# transformers would ask a hosted service to convert a model's weights, and fetch GPU code from the hub.
os.environ.update(DISABLE_SAFETENSORS_CONVERSION="1", USE_HUB_KERNELS="0")

Vectors = NDArray[np.float32]


class Encoder(Protocol):
    def encode(self, texts: Sequence[str]) -> Vectors: ...


def open_session(folder: Path, threads: int, *, saving_to: Path | None = None) -> Any:
    """Opens the folder's graph. With `saving_to`, it also writes there a form of it that opens quickly.

    That form's weights are a file of their own, which is mapped: processes share it, and read only the rows
    of the words that they meet.
    """
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Either would hold on to what the largest input ever needed.
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if saving_to:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED  # any CPU's
        options.optimized_model_filepath = str(saving_to / GRAPH)
        options.add_session_config_entry("session.optimized_model_external_initializers_file_name", WEIGHTS)
        options.add_session_config_entry("session.save_external_prepacked_constant_initializers", "1")
    elif (folder / WEIGHTS).exists():
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(
        str(folder / GRAPH),
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # on a CPU the fused operator is slower than its parts
    )


def open_tokenizer(folder: Path, max_tokens: int) -> Any:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    return tokenizer


class OnnxEncoder:
    """Runs a compiled model on the CPU, one text at a time.

    int8 takes its scale from a whole batch, so a text's vector would depend on the texts beside it. The
    operators that scale each row by itself lose more time than a batch saves.
    """

    def __init__(self, model: CompiledModel, threads: int) -> None:
        self._session = open_session(model.folder, 1)
        self._tokenizer = open_tokenizer(model.folder, model.manifest.max_tokens)
        self._dimensions = model.manifest.dimensions
        self._map = ThreadPoolExecutor(threads).map if threads > 1 else map

    def encode(self, texts: Sequence[str]) -> Vectors:
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        return np.array(list(self._map(self._run, tokens)), np.float32).reshape(-1, self._dimensions)

    def _run(self, tokens: list[int]) -> Any:
        ids = np.array([tokens], np.int64)
        return self._session.run(None, {"input_ids": ids, "attention_mask": np.ones_like(ids)})[0]


class TorchEncoder:
    def __init__(self, model: CompiledModel, device: str) -> None:
        from .hub import load_sentence_transformer  # here, since it brings an HTTP client

        self._model = load_sentence_transformer(model.manifest.name, model.revision, device=device)

    def encode(self, texts: Sequence[str]) -> Vectors:
        vectors = self._model.encode(
            list(texts), prompt="", batch_size=64, normalize_embeddings=True, show_progress_bar=False
        )
        return np.asarray(vectors, np.float32)


class RememberingEncoder:
    """Encodes each text once, for work that compares the same sentences again and again."""

    MOST_TEXTS = 20_000

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._known: dict[str, Vectors] = {}

    def encode(self, texts: Sequence[str]) -> Vectors:
        if len(self._known) > self.MOST_TEXTS:
            self._known.clear()
        if missing := [each for each in dict.fromkeys(texts) if each not in self._known]:
            self._known.update(zip(missing, self._encoder.encode(missing), strict=True))
        return np.stack([self._known[each] for each in texts])
