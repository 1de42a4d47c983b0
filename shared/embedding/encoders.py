"""Running a model: compiled, on the CPU, or through torch on a GPU. Vectors have unit length."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .model import GRAPH, TOKENIZER, Model

Vectors = NDArray[np.float32]

TOKENS_PER_RUN = 512  # larger runs fall out of the CPU's cache and are slower for each token


class Encoder(Protocol):
    def encode(self, texts: Sequence[str]) -> Vectors: ...


def open_session(folder: Path, threads: int) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Either would hold on to what the largest input ever needed.
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(str(folder / GRAPH), options, providers=["CPUExecutionProvider"])


def open_tokenizer(folder: Path, max_tokens: int) -> Any:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    return tokenizer


class OnnxEncoder:
    def __init__(self, model: Model, threads: int) -> None:
        self._session = open_session(model.folder, threads)
        self._tokenizer = open_tokenizer(model.folder, model.manifest.max_tokens)
        self._manifest = model.manifest

    def encode(self, texts: Sequence[str]) -> Vectors:
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        vectors = np.empty((len(tokens), self._manifest.dimensions), np.float32)
        for run in runs_by_length([len(ids) for ids in tokens]):
            padded = np.full((len(run), len(tokens[run[-1]])), self._manifest.pad_id, np.int64)
            mask = np.zeros_like(padded)
            for row, position in enumerate(run):
                padded[row, : len(tokens[position])] = tokens[position]
                mask[row, : len(tokens[position])] = 1
            vectors[run] = self._session.run(None, {"input_ids": padded, "attention_mask": mask})[0]
        return vectors


class TorchEncoder:
    def __init__(self, model: Model, device: str) -> None:
        from sentence_transformers import SentenceTransformer

        self._model = SentenceTransformer(model.manifest.name, device=device)

    def encode(self, texts: Sequence[str]) -> Vectors:
        vectors = self._model.encode(
            list(texts), prompt="", batch_size=64, normalize_embeddings=True, show_progress_bar=False
        )
        return np.asarray(vectors, np.float32)


def runs_by_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Positions grouped so that each run, shortest first, needs little padding."""
    run: list[int] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        if run and (len(run) + 1) * lengths[position] > TOKENS_PER_RUN:
            yield run
            run = []
        run.append(position)
    if run:
        yield run
