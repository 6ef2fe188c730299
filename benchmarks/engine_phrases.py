"""A list of 1,000 names against a single name, on Serbian news."""

import random
import re
import time

from engine_support import read, warm

from wmspider.fst import Matcher


def main() -> None:
    text, dice = read("sr-news.txt"), random.Random(0)
    names = set(re.findall(r"(?<=[a-z] )[A-ZČĆŠŽĐ][a-zčćšžđ]+ [A-ZČĆŠŽĐ][a-zčćšžđ]+", text))
    words = sorted({word for name in names for word in name.split()})
    while len(names) < 1000:
        names.add(" ".join(dice.sample(words, 2)))
    one = Matcher.from_phrases(["Boris Tadić"], language="sr")
    began = time.process_time()
    many = Matcher.from_phrases(sorted(names), language="sr")
    print(f"built in {time.process_time() - began:.2f} s; {len(many.find(text))} matches")
    single, thousand = warm([one, many], text)
    print(f"warm: {thousand:.2f} yardsticks, {thousand / single:.2f} times one name")


if __name__ == "__main__":
    main()
