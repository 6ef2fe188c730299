"""Precision and recall of stories, over pairs of articles, on real texts that are rewritten as reprints.

Usage: python benchmarks/stories_quality.py [SEED ...]. It reads ../shared/articles and ../shared/serbian.
Each text is printed by several outlets, in random order. Unrelated texts share some background.
"""

import json
import random
import re
import sys
import tempfile
from collections import Counter
from itertools import combinations
from pathlib import Path

from wmspider.store import Store
from wmspider.store.archive import stories
from wmspider.store.archive.content import Content, Found, StoredBlock
from wmspider.store.archive.writing import Archiving, Writer

SHARED = Path(__file__).resolve().parents[2] / "shared"
LATIN = ["lj", "nj", "dž", *"abvgdđežzijklmnoprstćufhcčš"]
CYRILLIC = {
    case(latin): case(letter)
    for latin, letter in zip(LATIN, "љњџабвгдђежзијклмнопрстћуфхцчш", strict=True)
    for case in (str.lower, str.title)
}


def real_texts():
    """Articles as their paragraphs, and short items of two sentences that are cut from others."""
    described = json.loads((SHARED / "articles/articles.json").read_text("utf-8"))
    whole, short = [list(filter(str.strip, each["body"].split("\n"))) for each in described.values()], []
    documents = (SHARED / "serbian/dev.conllu").read_text("utf-8").split("# newdoc")[1:]
    for number, document in enumerate(documents):
        sentences = re.findall(r"^# text = (.*)", document, re.MULTILINE)[1:]
        paragraphs = [" ".join(sentences[at : at + 2]) for at in range(0, len(sentences), 2)]
        if number % 2:
            whole.append(paragraphs)
        else:
            short += [[each] for each in paragraphs if len(each.split()) > 20]
    return {"articles": whole, "short items": short}


def reprints(text, rng, filler):
    def edited(paragraphs, rate):
        words = " ".join(text).split()

        def edit(word):
            other = rng.choice(words)
            return word if rng.random() > rate else rng.choice(["", other, f"{word} {other}"])

        return [" ".join(filter(None, map(edit, each.split()))) for each in paragraphs]

    plain = str.maketrans("čćšžđČĆŠŽĐ", "ccszdCCSZD")
    half = (len(text) + 1) // 2
    return {
        "original": text,
        "cut": edited(text[:half], 0.04),
        "extended": [filler(), *text, filler()],
        "edited": edited(text, 0.1),
        "new opening": [filler(), *text[1 if len(text) > 3 else 0 :]],
        "Cyrillic": [re.sub("|".join(CYRILLIC), lambda m: CYRILLIC[m[0]], each) for each in text],
        "no diacritics, one block": [" ".join(text).translate(plain)],
    }


def measure(seed, name, texts):
    rng = random.Random(seed)
    words = [word for text in texts for word in " ".join(text).split() if word.isalpha() and len(word) < 15]

    def filler(count=30):
        return " ".join(rng.choices(words, k=count)) + "."

    backgrounds = [filler(rng.randint(30, 90)) for _ in range(10)]
    printed = []
    for group, text in enumerate(texts):
        for outlet, (kind, paragraphs) in enumerate(reprints(text, rng, filler).items()):
            tail = [backgrounds[group % 10]] if kind in ("original", "Cyrillic") else []
            printed.append((group, kind, outlet, paragraphs + tail))
    rng.shuffle(printed)
    with (
        tempfile.TemporaryDirectory() as folder,
        Store(f"sqlite:///{folder}/store.db") as store,
        store.write() as connection,
    ):
        writer, given = Writer(connection, "news", Archiving(), 0), []
        for number, (_, _, outlet, paragraphs) in enumerate(printed):
            url = f"https://outlet-{outlet}.example/{number}"
            content = Content(filler(6), [StoredBlock(each, "body") for each in paragraphs])
            given.append(stories.story_of(connection, writer.keep(Found(url, url, content)).article.id))
    pairs, parted = Counter(), Counter()
    for (one, story), (other, other_story) in combinations(zip(printed, given, strict=True), 2):
        pairs[one[0] == other[0], story == other_story] += 1
        if one[0] == other[0] and story != other_story:
            parted.update([one[1], other[1]])
    precision = pairs[True, True] / (pairs[True, True] + pairs[False, True])
    recall = pairs[True, True] / (pairs[True, True] + pairs[True, False])
    print(f"seed {seed}: {len(printed)} {name}, precision {precision:.3f}, recall {recall:.3f}")
    print("  in pairs that were wrongly parted:", dict(parted.most_common()))
    return precision, recall


def main():
    texts = real_texts()
    results = [measure(int(seed), *each) for seed in sys.argv[1:] or [1] for each in texts.items()]
    return any(precision < 0.99 or recall < 0.8 for precision, recall in results)


if __name__ == "__main__":
    sys.exit(main())
