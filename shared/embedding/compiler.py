"""The program that compiles a sentence-transformers model to int8 ONNX.

It is run as `python -m ... KIND MODEL FOLDER`, so that torch leaves memory when it ends.
"""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from ..model.errors import AfterwordError
from . import cross_encoder, hub
from .encoders import OnnxEncoder, open_session
from .model import GRAPH, MANIFEST, REVISION, TOKENIZER, CompiledModel, Manifest

LEAST_COSINE = 0.95
_EXACT_GRAPH = "float32.onnx"
_EAGER = {"attn_implementation": "eager"}  # the plain form of attention, which can be traced
CHECK_TEXTS = (
    "Why does the login test fail?",
    "TypeError: cannot read properties of undefined (reading 'length') at parseHeaders (src/http.ts:41)",
    "We moved the nightly export to a queue because it timed out. " * 8,
    "Миграции запускаются перед стартом сервера.",
)


def compile_model(kind: str, source: str, folder: Path) -> None:
    """Compiles the model into `folder`, which afterwards is either complete and checked, or absent."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", str(folder.parent))  # or torch leaves a folder in /tmp
    with FileLock(f"{folder}.lock"):
        if (folder / MANIFEST).exists():
            return
        draft = folder.with_name(f"{folder.name}.draft")
        for leftover in (draft, folder):
            shutil.rmtree(leftover, ignore_errors=True)
        draft.mkdir()
        try:
            {"embedding": _compile_embedding, "cross-encoder": _compile_cross_encoder}[kind](source, draft)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _compile_embedding(source: str, folder: Path) -> None:
    original = hub.load_sentence_transformer(source, device="cpu", model_kwargs={**_EAGER})
    if downloaded := hub.downloaded_folder(source):
        (folder / REVISION).write_text(downloaded.name)
    original.float().eval()
    original.tokenizer.backend_tokenizer.save(str(folder / TOKENIZER))
    expected = original.encode(list(CHECK_TEXTS), prompt="", normalize_embeddings=True)
    manifest = _describe(source, original, dimensions=expected.shape[1])

    def least_cosine() -> float:
        model = CompiledModel(folder=folder, manifest=manifest, query_prompt="", document_prompt="")
        return float(np.min(np.sum(OnnxEncoder(model, 1).encode(CHECK_TEXTS) * expected, axis=1)))

    (traced := folder / "traced").mkdir()
    exact = traced / _EXACT_GRAPH
    _trace_embedding(original, exact)
    _quantise(exact, traced / GRAPH)
    open_session(traced, 1, saving_to=folder)
    if (cosine := least_cosine()) < LEAST_COSINE:
        # Some models do not survive int8. Slower is better than wrong.
        exact.replace(traced / GRAPH)
        open_session(traced, 1, saving_to=folder)
        manifest, cosine = replace(manifest, precision="float32"), least_cosine()
    if not cosine >= LEAST_COSINE:
        raise AfterwordError(f"its compiled vectors differ from the original's (cosine {cosine:.2f})")
    shutil.rmtree(traced)
    (folder / MANIFEST).write_text(json.dumps(asdict(replace(manifest, least_cosine=cosine)), indent=2))


def _compile_cross_encoder(source: str, folder: Path) -> None:
    hub.prepare_hub()
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    def load(place: str, local: bool) -> tuple[Any, Any]:
        model = AutoModelForSequenceClassification.from_pretrained(place, local_files_only=local, **_EAGER)
        return AutoTokenizer.from_pretrained(place, local_files_only=local), model.float()

    tokenizer, original = hub.load_locally_first(source, hub.TRANSFORMER_FILES, load)
    tokenizer.backend_tokenizer.save(str(folder / TOKENIZER))
    sample = tokenizer(*CHECK_TEXTS[:2], return_tensors="pt")
    inputs = [name for name in cross_encoder.INPUTS if name in sample]

    exact = folder / _EXACT_GRAPH
    _trace(original, lambda given: original(**given).logits, {name: sample[name] for name in inputs}, exact)
    _quantise(exact, folder / GRAPH)
    exact.unlink()
    scores = cross_encoder.CrossEncoder(folder, 1).score(CHECK_TEXTS[0], CHECK_TEXTS)
    pairs = (tokenizer(CHECK_TEXTS[0], text, return_tensors="pt") for text in CHECK_TEXTS)
    if not np.allclose(scores, [original(**pair).logits[0, -1].item() for pair in pairs], atol=1):
        raise AfterwordError("its compiled scores differ from the original's")
    (folder / MANIFEST).write_text(json.dumps({"name": source}))


def _quantise(exact: Path, target: Path) -> None:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    quantize_dynamic(exact, target, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)


def _describe(source: str, original: Any, dimensions: int) -> Manifest:
    import torch

    weights = hashlib.sha256()
    for _, tensor in sorted(original.state_dict().items()):
        weights.update(tensor.numpy().tobytes())
    prompts = original.prompts
    default = prompts.get(original.default_prompt_name) or ""
    return Manifest(
        name=source,
        weights=weights.hexdigest(),
        dimensions=dimensions,
        max_tokens=min(original.max_seq_length or 512, 512),
        query_prompt=prompts.get("query") or default,
        document_prompt=prompts.get("document") or prompts.get("passage") or default,
        precision="int8",
        least_cosine=0,
        cuda=torch.cuda.is_available(),
    )


def _trace_embedding(original: Any, path: Path) -> None:
    from torch.nn.functional import normalize

    # Texts of unequal length, so that the trace goes through the padding mask.
    tokens = original.tokenizer(list(CHECK_TEXTS[:2]), padding=True, return_tensors="pt")
    sample = {name: tokens[name] for name in ("input_ids", "attention_mask")}
    _trace(original, lambda given: normalize(original(given)["sentence_embedding"], dim=1), sample, path)


def _trace(original: Any, run: Callable[[dict[str, Any]], Any], sample: dict[str, Any], path: Path) -> None:
    """Writes the graph of what `run` computes with the original model from inputs like the sample."""
    import torch

    class Traced(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.original = original

        def forward(self, *tensors: Any) -> Any:
            return run(dict(zip(sample, tensors, strict=True)))

    torch.onnx.export(
        Traced().eval(),
        tuple(sample.values()),
        str(path),
        input_names=list(sample),
        output_names=["output"],
        dynamic_axes={name: {0: "texts", 1: "tokens"} for name in sample} | {"output": {0: "texts"}},
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    try:
        compile_model(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
    except Exception as error:
        # The parent shows standard output as the reason.
        print(str(error).strip().partition("\n")[0] or type(error).__name__)
        raise
