"""Fits what the scrubber knows of ordinary text: which letters follow which, and which words are common.

python -m benchmarks.fit_scrubber [FOLDER...]

It reads Python's standard library and the text files in each folder, which may be gzipped.
"""

import argparse
import gzip
import math
import re
import sysconfig
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, product
from pathlib import Path

from afterword.shared.scrub import reads_as_words
from afterword.shared.scrub.words import randomness
from afterword.shared.scrub.words.randomness import CHEAPEST, STEPS_PER_BIT, SYMBOLS, symbols_of
from afterword.shared.scrub.words.vocabulary import LETTERS, SHORTEST_WORD, triples_of

SMOOTHING = 0.5  # added to the count of each pair
HIGHEST_COST = 12  # bits
SOURCES_OF_A_COMMON_WORD = 3
TABLES = Path(randomness.__file__).parent


def texts_by_source(folders: list[Path]) -> Iterator[str]:
    """A subfolder is one source, so that the names of a single project do not count as common words."""
    library = Path(sysconfig.get_path("stdlib"))
    yield from (_read(path) for path in library.rglob("*.py") if "site-packages" not in path.parts)
    for entry in (entry for folder in folders for entry in folder.iterdir()):
        yield "\n".join(_read(path) for path in [entry, *entry.rglob("*")] if path.is_file())


def _read(path: Path) -> str:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return content.decode(errors="replace").replace("\\n", "\n").replace("\\t", "\t")


def letter_pairs(found: set[str]) -> str:
    """Each distinct word counts once, so that rare names weigh as much as keywords do."""
    # The sources hold hashes and ids too, which must not be learned as words.
    words = {word for word in found if len(word) < 9 or (len(word) < 64 and reads_as_words(word, 0.75))}
    words -= set(filter(re.compile(r"(?i)(?:0x)?[0-9a-f]*\d[0-9a-f]*").fullmatch, words))
    pairs = Counter(pair for word in words for pair in pairwise(symbols_of(f"_{word}_")))
    rows = []
    for first in range(len(SYMBOLS)):
        rows.append(_costs([pairs[first, second] + SMOOTHING for second in range(len(SYMBOLS))]))
    return "".join(f"{row}\n" for row in rows)


def letter_triples(words: set[str]) -> str:
    """What each letter costs after each two, with one row for each of those pairs."""
    triples = Counter(triple for word in words for triple in triples_of(word))
    rows = (_costs([triples[*pair, last] + 0.1 for last in LETTERS]) for pair in product(LETTERS, repeat=2))
    return "".join(f"{row}\n" for row in rows)


def _costs(counts: list[float]) -> str:
    costs = (min(-math.log2(count / sum(counts)), HIGHEST_COST) for count in counts)
    return "".join(chr(CHEAPEST + round(cost * STEPS_PER_BIT)) for cost in costs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*")
    identifiers: set[str] = set()
    sources_by_word: Counter[str] = Counter()
    spelled: Counter[str] = Counter()  # by sources; a piece of a random string is in only one
    for text in texts_by_source(parser.parse_args().folders):
        identifiers.update(re.findall(r"(?a)\w+", text))
        spelled.update(
            {word.lower() for word in re.findall(r"(?<![^\W_])[A-Za-z][a-z]{3,15}(?![^\W_])", text)}
        )
        in_prose = re.findall(rf"(?<= )[A-Za-z][a-z]{{{SHORTEST_WORD - 1},15}}(?=[.,]? )", text)
        sources_by_word.update({word.lower() for word in in_prose})
    common = sorted(word for word, count in sources_by_word.items() if count >= SOURCES_OF_A_COMMON_WORD)
    (TABLES / "common_words.txt").write_text("".join(f"{word}\n" for word in common))
    (TABLES / "letter_pairs.txt").write_text(letter_pairs(identifiers))
    in_several = {word for word, count in spelled.items() if count > 1}
    (TABLES / "letter_triples.txt").write_text(letter_triples(in_several))
    print(f"Read {len(identifiers):,} distinct identifiers, and kept {len(common):,} common words")


if __name__ == "__main__":
    main()
