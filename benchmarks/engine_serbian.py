"""Serbian matching against plain matching of the same text; and what it costs to start."""

import resource
import time

from engine_support import cpu, read, warm, yardstick

from wmspider.fst import Matcher

TEXTS = {
    "sr-news.txt": ("<predsednik> <Srbija> + <Tadić>", "predsednik Srbije + Tadić"),
    "candide-cyrl-60k.txt": ("<gospođica> <Kunigunda> + <Panglos>", "госпођица Кунигунда + Панглос"),
}


def main() -> None:
    began = time.process_time()
    Matcher.from_expression("<Tadić>", language="sr").find("Tadića")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"first match: {time.process_time() - began:.2f} s, {peak} MB in all")
    for name, (lemmas, words) in TEXTS.items():
        text = read(name)
        matchers = [Matcher.from_expression(lemmas, language="sr"), Matcher.from_expression(words)]
        cold = cpu(matchers[0].find, [text]) / yardstick([text])
        serbian, plain = warm(matchers, text)
        print(f"{name}: cold {cold:.0f} yardsticks; warm {serbian:.2f}, {serbian / plain:.2f} times plain")
    text, masks = read("sr-news.txt"), Matcher.from_expression("<A> <N>", language="sr")
    each = cpu(masks.find, [text]) / len(set(text.split()))
    print(f"<A> <N>: {each * 1000:.1f} ms for each new word; warm {warm([masks], text)[0]:.1f} yardsticks")


if __name__ == "__main__":
    main()
