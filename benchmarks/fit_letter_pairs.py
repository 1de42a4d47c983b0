"""Fits the table by which the scrubber tells words and identifiers from random strings.

python -m benchmarks.fit_letter_pairs [FOLDER...]

It reads Python's standard library and the text files in each folder, which may be gzipped.
"""

import argparse
import gzip
import math
import re
import sysconfig
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from afterword.shared.scrub import randomness
from afterword.shared.scrub.randomness import CHEAPEST, STEPS_PER_BIT, SYMBOLS, symbols_of
from afterword.shared.scrub.words import reads_as_words

SMOOTHING = 0.5  # added to the count of each pair
HEADER = '''"""What each symbol costs after another in words and identifiers: one row for each of `SYMBOLS`.

`python -m benchmarks.fit_letter_pairs` writes this file.
"""

'''


def texts_in(folders: list[Path]) -> Iterator[str]:
    library = Path(sysconfig.get_path("stdlib"))
    files = [path for path in library.rglob("*.py") if "site-packages" not in path.parts]
    for path in files + [path for folder in folders for path in folder.rglob("*") if path.is_file()]:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        yield content.decode(errors="replace").replace("\\n", "\n").replace("\\t", "\t")


def fit(words: set[str]) -> list[str]:
    """Each distinct word counts once, so that rare names weigh as much as keywords do."""
    pairs = Counter(pair for word in words for pair in pairwise(symbols_of(f"_{word}_")))
    rows = []
    for first in range(len(SYMBOLS)):
        counts = [pairs[first, second] + SMOOTHING for second in range(len(SYMBOLS))]
        steps = (round(-math.log2(count / sum(counts)) * STEPS_PER_BIT) for count in counts)
        rows.append("".join(chr(CHEAPEST + min(step, 12 * STEPS_PER_BIT)) for step in steps))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*")
    found = {word for text in texts_in(parser.parse_args().folders) for word in re.findall(r"(?a)\w+", text)}
    # The sources hold hashes and ids too, which must not be learned as words.
    words = {word for word in found if len(word) < 9 or (len(word) < 64 and reads_as_words(word, 0.75))}
    words -= set(filter(re.compile(r"(?i)(?:0x)?[0-9a-f]*\d[0-9a-f]*").fullmatch, words))
    rows = "".join(f'    b"{row}",\n' for row in fit(words))
    Path(randomness.__file__).with_name("letter_pairs.py").write_text(f"{HEADER}COSTS = (\n{rows})\n")
    print(f"Fitted on {len(words):,} words")


if __name__ == "__main__":
    main()
