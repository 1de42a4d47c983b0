"""Questions in other languages against English notes, with the English model and the multilingual one.

    python -m benchmarks.languages DATA/prompts [--locale /usr/share/locale]

The notes are model-written memories, and git's messages, which its translators have put into other languages.
Real prompts, which bear on none of those memories, show what each model serves for nothing.
"""

import argparse
import csv
import gettext
import json
import os
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from afterword.client import Client
from afterword.client.asking import preview_prompt
from afterword.config.settings import Settings
from afterword.ops.model_choice import SHORT_NAMES
from afterword.shared.embedding.embedder import Embedder
from afterword.shared.embedding.encoders import OnnxEncoder
from afterword.shared.embedding.model import compiled_model
from afterword.shared.model.location import named
from afterword.shared.text.languages import is_english

from .harness import DEFAULT_WORK, afterword, corpus, running_with_cache, stack_megabytes
from .saved_statements import written_trials

QUESTIONS = Path(__file__).parent / "data" / "translated_questions.tsv"
LOCALES = ("ru", "de", "es", "pl", "zh_CN", "ko")
MESSAGES, ASKED, UNRELATED = 400, 100, 100
_SENTENCE = re.compile(r"[A-Za-z ,.']{40,200}")  # with no option or placeholder, which would give it away


def typed_prompts(data: Path) -> dict[str, list[str]]:
    rows = {name: map(json.loads, file.read_text().splitlines()) for name, file in corpus(data).items()}
    return {name: [row["text"] for row in each if row["role"] == "user"] for name, each in rows.items()}


def report_detection(prompts: dict[str, list[str]]) -> None:
    for project, texts in prompts.items():
        counts = Counter(map(is_english, texts))
        print(f"{project:26}{counts[False]:4} of {counts[False] + counts[True]:3} are not English")


def report_questions() -> None:
    lines = [line for line in QUESTIONS.read_text().splitlines() if not line.startswith("#")]
    rows = list(csv.DictReader(lines, delimiter="\t"))
    with Client("notes", timeout=600) as memory:
        for text in (text for trial in written_trials() for text in trial.memories):
            memory.remember(text)
        memory.drain()
        for language in list(rows[0])[1:]:
            counts = Counter[str]()
            for row in rows:
                found = [row["answer"] in hit.text for hit in memory.search(row[language], 5)]
                weighed = preview_prompt(row[language], named("notes"), None).candidates
                served = [row["answer"] in memory.show(each.id).text for each in weighed if each.served]
                counts.update(
                    first=any(found[:1]), five=any(found), served=any(served), wrong=served.count(False)
                )
            print(f"  {len(rows)} questions in {language}: {dict(counts)}", flush=True)


def report_noise(prompts: dict[str, list[str]]) -> None:
    short = sorted({text for texts in prompts.values() for text in texts if 30 < len(text) < 300})
    with Client("notes", timeout=600) as memory:
        for name, english, count in (("English", True, 3 * UNRELATED), ("other", False, UNRELATED)):
            pool = [text for text in short if is_english(text) is english]
            asked = random.Random(0).sample(pool, min(count, len(pool)))
            served = sum(bool(preview_prompt(text, named("notes"), None).text) for text in asked)
            relevant = sum(bool(memory.search(text, 1, min_relevance=0.5)) for text in asked)
            print(f"  {len(asked)} unrelated {name} prompts: {served} are served, {relevant} find one at 0.5")


def report_likeness(prompts: dict[str, list[str]]) -> None:
    """Counts the pairs of one project's English prompts that reach each cosine, as the gate measures it."""
    model = compiled_model(Settings())
    embedder, cosines = Embedder.of_model(model, OnnxEncoder(model, 1)), []
    for texts in prompts.values():
        if (
            len(kept := [each for each in dict.fromkeys(texts) if len(each) < 300 and is_english(each)][:60])
            > 20
        ):
            seen = (vectors := embedder.documents(kept)) - vectors.mean(axis=0)
            seen /= np.linalg.norm(seen, axis=1, keepdims=True)
            cosines += list((seen @ seen.T)[np.triu_indices(len(kept), 1)])
    counts = {least: int(np.sum(np.array(cosines) >= least)) for least in (0.2, 0.4, 0.6)}
    print(f"  of {len(cosines):,} pairs of prompts, so many reach each cosine: {counts}")


def report_messages(locale: Path, scratch: Path) -> None:
    catalogues = {name: gettext.translation("git", locale, [name])._catalog for name in LOCALES}
    translated = set.intersection(*map(set, catalogues.values()))
    messages = sorted(each for each in translated if isinstance(each, str) and _SENTENCE.fullmatch(each))
    messages = random.Random(0).sample(messages, min(MESSAGES, len(messages)))
    rows = ({"session": str(number), "role": "user", "text": text} for number, text in enumerate(messages))
    scratch.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    afterword("import", scratch, "--project", "git")
    with Client("git", timeout=600) as memory:
        memory.drain()
        for name, catalogue in catalogues.items():
            counts = Counter[str]()
            for text in messages[:ASKED]:
                found = [hit.text == text for hit in memory.search(catalogue[text], 5, kind="prompt")]
                counts.update(first=any(found[:1]), five=any(found))
            print(f"  {ASKED} of {len(messages)} messages in {name}: {dict(counts)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("prompts", type=Path)
    parser.add_argument("--locale", type=Path, default=Path("/usr/share/locale"))
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    options = parser.parse_args()
    report_detection(prompts := typed_prompts(options.prompts))
    for name, model in SHORT_NAMES.items():
        os.environ["AFTERWORD_MODEL"] = model
        print(name)
        with (
            tempfile.TemporaryDirectory() as root,
            running_with_cache(Path(root, "home"), options.work) as home,
        ):
            report_questions()
            report_noise(prompts)
            report_messages(options.locale, Path(root, "messages.jsonl"))
            print(f"  the stack holds {stack_megabytes(home):.0f} MB")
        report_likeness(prompts)


if __name__ == "__main__":
    main()
