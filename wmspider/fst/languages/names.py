"""How Serbian, Croatian and Bosnian decline names. No word list has them all."""

from __future__ import annotations

import re

_VOWELS = "aeiou"
_POSSESSIVE = re.compile(r"(.{2,}(?:ov|ev|in))(?:[aeiou]|og|oga|om|ome|oj|ih|im|ima)")
# What may stand in the nominative in the place of each ending. "" is a name that ends with its stem.
_NOMINATIVES = {
    "a": ("", "o", "e"),
    "u": ("", "o", "e", "a"),
    "om": ("", "o", "e", "a", "i"),
    "em": ("", "e", "i"),
    "e": ("a",),
    "i": ("a",),
    "oj": ("a",),
    **dict.fromkeys(["og", "oga", "ome", "eg", "im", "ima"], ("i",)),
    "ama": ("e",),
}
_VOICED = {"p": "b", "t": "d", "s": "z", "š": "ž"}  # Šapca is of Šabac
_BEFORE_I = {"c": "k", "z": "g"}  # Požezi is of Požega
_MORE = {"v": "ljev", "c": "ov", "ić": "ka"}  # Jakovljev, Šolcov, and Brnabićka for a woman
_SOFT = ("c", "č", "ć", "đ", "j", "š", "ž")


def nominatives(form: str) -> list[str]:
    """Every name of which `form` could be a case. Most do not exist, and so no query asks for them."""
    found = [possessive[1]] if (possessive := _POSSESSIVE.fullmatch(form)) else []
    for ending, replacements in _NOMINATIVES.items():
        stem = form.removesuffix(ending)
        if stem == form or len(stem) < 2:
            continue
        found += [stem + replacement for replacement in replacements]
        if "" in replacements:
            found += _with_changed_stem(stem)
        elif ending == "i" and stem[-1] in _BEFORE_I:
            found.append(stem[:-1] + _BEFORE_I[stem[-1]] + "a")
    return found


def is_lookalike(guess: str, listed: str) -> bool:
    """Whether a guess only resembles the listed name: Kosovo is not of Kosov, nor Srbija of Srbi."""
    if listed.endswith("ija"):
        return guess.endswith("i") and len(guess) == len(listed) - 2
    return listed.endswith(("ovo", "evo")) and guess.endswith("v")


def _with_changed_stem(stem: str) -> list[str]:
    if stem.endswith("ij"):  # Kurtija, Tokija
        return [stem[:-1], stem[:-1] + "o"]
    if stem.endswith("yj"):
        return [stem[:-1]]
    before, last = stem[-2], stem[-1]
    if len(stem) > 3 and before not in _VOWELS and last in "cklmnrt":  # the fleeting a: Čačka
        return [f"{stem[:-2]}{consonant}a{last}" for consonant in before + _VOICED.get(before, "")]
    return []


def possessives(name: str) -> list[str]:
    """The adjectives that may be made from `name`: Vučićev, Trampov, Anin, Petrov."""
    if len(name) < 3:
        return []
    if name[-1] == "a":
        return [name[:-1] + "in", *[name[:-2] + "čin"] * (name[-2] == "c")]
    if name[-1] in "iy":
        return [name + "jev"]
    stem = name[:-1] if name[-1] in "oe" and name[-2] not in _VOWELS else name
    stems = [stem[:-1] + "j"] if name.endswith("io") else [stem]
    if re.search(f"[{_VOWELS}].*[^{_VOWELS}]a[ckrt]$", stem.lower()):
        stems.append(stem[:-2] + stem[-1].replace("c", "č"))
    found = [stem + ("ev" if stem.endswith(_SOFT) else "ov") for stem in stems]
    return found + [stem + suffix for end, suffix in _MORE.items() if stem.endswith(end)]
