"""Peak memory while one matcher reads 100 MB of pages, in which one word in 25 has never been seen."""

import random
import resource
import string

from engine_support import PASSIVE, english, pages, read


def main() -> None:
    matcher, text, dice = english(PASSIVE), read("ivanhoe.txt"), random.Random(0)
    done, peaks = 0, []
    while len(peaks) < 10:
        for page in pages(text, done):
            words = page.split(" ")
            words[::25] = ["".join(dice.choices(string.ascii_lowercase, k=9)) for _ in words[::25]]
            matcher.find(" ".join(words))
            done += len(page)
        if done >= 10_000_000 * (len(peaks) + 1):
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
    print("peak MB after each 10 MB:", *peaks)
    print(f"at 100 MB over at 50 MB: {peaks[-1] / peaks[4]:.2f}")


if __name__ == "__main__":
    main()
