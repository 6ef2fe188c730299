"""Time for one text of ten times the size, over ten times the time for the original. Linear is 1."""

from engine_support import PASSIVE, cpu, english, pages, read

QUERIES = {
    "masks": PASSIVE,
    "many matches": "<FIRST> <FIRST>*",
    "a whole-text rule": "<!DIC> <N>",
}


def main() -> None:
    text = read("ivanhoe.txt")[:100_000]
    large = " ".join(page for seed in range(10) for page in pages(text, seed))
    for name, query in QUERIES.items():
        matchers = [english(query) for _ in range(2)]
        for matcher in matchers:
            matcher.find(text)
        small = min(cpu(matchers[0].find, [" ".join(pages(text, seed))]) for seed in range(3))
        print(f"{name}: {cpu(matchers[1].find, [large]) / small / 10:.2f}")


if __name__ == "__main__":
    main()
