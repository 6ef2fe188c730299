from wmspider.fst import Matcher

DELA = """\
cat,.N+Anim:s
cats,cat.N+Anim:p
dog,.N+Anim:s
dog,.V:W
is,be.V:P3s
was,be.V:I3s
's,be.V:P3s
hot,.A
hot dog,.N+Food:s
hot dogs,hot dog.N+Food:p
hot dog stand,.N:s
well=known,.A
Bill,.N+Hum:s
bill,.N:s
N,.SYM
U\\.S\\.,United States.N:s
has been,be.V:K
7,seven.NUM
"""


def grf(*boxes):
    """A .grf file from (content, links) pairs: the start box first, then boxes 2, 3 and so on."""
    first, *rest = boxes
    lines = [
        f'"{text}" 0 0 {len(links)} {" ".join(map(str, links))} ' for text, links in [first, ("", []), *rest]
    ]
    return "\n".join(["#Unigraph", "SIZE 1188 840", "#", str(len(lines)), *lines, ""])


def chain(*contents):
    """A .grf file whose boxes follow one another."""
    links = [[number] for number in range(2, len(contents) + 2)] + [[1]]
    return grf(*zip(["<E>", *contents], links, strict=True))


def save(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def found(query, text, **options):
    matcher = query if isinstance(query, Matcher) else Matcher.from_expression(query, **options)
    return [text[match.start : match.end] for match in matcher.find(text)]
