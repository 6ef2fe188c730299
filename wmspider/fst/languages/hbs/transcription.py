"""Serbian spells a foreign name as it sounds: Intesa is Inteza, and Yettel is Jetel.

The language of origin is not known, so each letter may have its sound in any of the usual ones.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

# Foreign letters, and what Serbian may write for them. A dash is nothing.
_ANYWHERE = """
a:a,e,ej,o e:e,i i:i,aj,j o:o,ou,a u:u,a,ju,i,v y:i,j,aj
ai:aj,ej,e ay:aj,ej,e au:au,o aw:o,au ae:e ea:i,e ee:i ei:aj,ej,i ey:ej,i,aj eu:oj,e,ju ew:ju,u eau:o ie:i
oa:ou,o oe:e,o,ou oi:oj,oa oo:u,o,a ou:u,au,o,a ow:ou,au,o oy:oj ue:i,u,e ui:i,vi igh:aj ir:er ur:er
c:k,s,c,č,ć g:g,dž,ž,đ,h h:h,- j:j,dž,ž,h,đ q:k,ć,č s:s,z,š w:v,u x:ks,gz,s,h,dž z:z,c,s v:v,f
ch:č,š,k,h,ć ck:k cz:č cs:č dg:dž dt:t gh:g,- gn:nj,gn gl:lj,gl gi:đ ci:č ge:ž kh:h ll:l,lj ny:nj ph:f qu:k,kv
sch:š,sk sh:š sz:s,š tch:č tsch:č th:t,d ts:c tz:c ti:ci,š wh:v xh:dž zh:ž,dž zs:ž mc:mek,mak mb:m kn:n
"""
_AT_THE_END = "e:- s:- t:- d:- x:- es:s,- lt:- le:l ia:ija"
_FOREIGN = {"ü": "ue", "ö": "oe", "ä": "ae", "ß": "ss", "ñ": "ny", "ğ": "g", "ş": "sh", "ç": "ch", "ë": "e"}
_LONGEST = 4  # letters in a row of the tables


def _table(rows: str) -> dict[str, list[str]]:
    pairs = (row.split(":") for row in rows.split())
    return {letters: [sound.strip("-") for sound in sounds.split(",")] for letters, sounds in pairs}


_SOUNDS, _LAST_SOUNDS = _table(_ANYWHERE), _table(_AT_THE_END)


def transcribes(foreign: str, serbian: str, *, whole: bool = True) -> bool:
    """Whether Serbian may write `foreign` as `serbian`; or, unless `whole`, as a word that begins so."""
    letters, sounds = _plain(foreign), serbian.lower()
    waiting, seen = [(0, 0)], set()
    while waiting:
        at, done = waiting.pop()
        if done >= len(sounds) and (not whole or (at, done) == (len(letters), len(sounds))):
            return True
        for length, sound in _readings(letters[at : at + _LONGEST + 1], letters[at - 1 : at] if at else ""):
            fits = sounds.startswith(sound, done) or (not whole and sound.startswith(sounds[done:]))
            if fits and (step := (at + length, done + len(sound))) not in seen:
                seen.add(step)
                waiting.append(step)
    return False


@lru_cache(maxsize=20_000)
def _readings(rest: str, before: str) -> list[tuple[int, str]]:
    """How many letters may be read at the start of `rest`, each with a sound. A short `rest` is the end."""
    found = [(1, rest[0])] if rest and rest[0] not in "qwxy" else []
    for length in range(1, min(len(rest), _LONGEST) + 1):
        found += [(length, sound) for sound in _SOUNDS.get(rest[:length], ())]
    if before:
        found += [(len(rest), sound) for sound in _LAST_SOUNDS.get(rest, ())]
    if rest[:1] == before != "":  # a double letter
        found.append((1, ""))
    if re.match("i[aeu]", rest):  # Fiat, Fijat
        found.append((1, "ij"))
    if re.match("e[^aeiou][aeiou]", rest) and before and before not in "aeiou":  # Facebook
        found.append((1, ""))
    return found


@lru_cache(maxsize=20_000)
def _plain(name: str) -> str:
    spelt = "".join(_FOREIGN.get(char, char) for char in name.lower())
    return "".join(char for char in unicodedata.normalize("NFD", spelt) if not unicodedata.combining(char))
