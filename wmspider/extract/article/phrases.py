"""Set phrases of news pages, in Serbian (both scripts), Croatian, English and a few other languages."""

from __future__ import annotations

import re
from functools import lru_cache

_LETTERS = dict(zip("abvgdđežzijklmnoprstćufhcčš", "абвгдђежзијклмнопрстћуфхцчш", strict=True))
_LETTERS |= {"lj": "љ", "nj": "њ", "dž": "џ"}
_LETTER = re.compile(r"\\.|lj|nj|dž|\w")
_PLAIN = str.maketrans("žćčš", "zccs")
_MAX_LABEL = 60


def serbian(pattern: str) -> str:
    """A lower-case Latin pattern as alternatives: as it is, in Cyrillic, and typed without diacritics."""
    cyrillic = _LETTER.sub(lambda letter: _LETTERS.get(letter[0], letter[0]), pattern)
    return "|".join(dict.fromkeys([pattern, cyrillic, pattern.translate(_PLAIN)]))


class Phrases:
    """Patterns in small letters. Lowering the text is quicker than `re.IGNORECASE`."""

    def __init__(self, local: str, others: str, before: str = "", after: str = "") -> None:
        self._source = f"{before}(?:{serbian(local)}|{others}){after}"
        self._compiled: re.Pattern[str] | None = None  # most runs need only a few
        self._match_label = lru_cache(maxsize=1024)(self._match)  # labels stand on every page of a site

    def _pattern(self) -> re.Pattern[str]:
        self._compiled = pattern = self._compiled or re.compile(self._source)
        return pattern

    def match(self, text: str) -> bool:
        return self._match_label(text) if len(text) <= _MAX_LABEL else self._match(text)

    def _match(self, text: str) -> bool:
        return bool(self._pattern().match(text.lower()))

    def search(self, text: str) -> bool:
        return bool(self._pattern().search(text.lower()))


# What introduces a link to another article.
SEE_ALSO = Phrases(
    "(?:pročitaj|pogledaj|vidi|saznaj)(?:te)? (?:još|i|takođe|više|ovo)|povezan\\w+|slične vesti"
    "|ne propustite|možda vas zanima",
    "read (?:more|also|next)|also read|see (?:also|more)|related|don.t miss|lesen sie (?:auch|mehr|hier)"
    "|mehr zum thema|auch (?:interessant|lesen)|(?:à )?lire aussi|lee también|leia também|leggi anche"
    "|читайте также",
    r"\W*",
    r"(?:[^.!?:]{0,25}:|(?: \w+)?\W*$)",
)
# A link from an excerpt to its article.
MORE = Phrases(
    "opširnije|detaljnije|(?:(?:pročitaj|saznaj)(?:te)? )?(?:više|dalje)|ceo tekst|cela vest|nastavi čitanje",
    "read more|continue reading|full story|weiterlesen|mehr|lire la suite|leer más",
    r"\W*",
    r"\W*$",
)
# A heading over readers' comments.
COMMENTS = Phrases(
    "(?:svi |vaši )?komentar[ia](?: čitalaca| čitatelja)?|(?:ostavi|pošalji)(?:te)? (?:komentar|odgovor)",
    "(?:reader.?s?.? )?comments|responses|leave a (?:reply|comment)|(?:leser)?kommentare|commentaires"
    "|coment[aá]rios|commenti|комментарии",
    r"[\W\d]*",
    r"[\W\d]*$",
)
# The beginning of a picture's credit.
CREDIT = Phrases(
    "foto(?:grafija)?|ilustracija|izvor fotografije",
    "photo(?:graph)?(?: credit)?|image(?: credit| source)?|credit|bild(?:rechte|quelle)?",
    r"\W*",
    r"\s*[:/|]",
)
# A line that a site puts in or after every article.
NOTICE = Phrases(
    "(?:za)?pratite nas|bonus video|preuzmite (?:našu |\\w+ )?aplikaciju|sva prava zadržana"
    "|podeli(?:te)?\\W*$|tekst se nastavlja|(?:oglas|reklama)\\W*$|tagovi\\W"
    "|(?:prijavite|pretplatite) se (?:na|za) .{0,30}(?:njuzlet|newslet|bilten|mejl|izdanj|kanal|vesti)"
    "|preuzimanje (?:\\w+ )?(?:teksta|tekstova|sadržaja).*(?:link|izvor|saglasnost|odobrenj)",
    "follow us|sign up (?:for|to|here)|subscribe (?:to|for|now)|share (?:this|on)|©|copyright "
    "|(?:advertisement|anzeige|werbung|publicidad|publicité)\\W*$|(?:story|article) continues|tags\\s*:",
    r"[^\w©]*",
)
NEXT = Phrases("sledeća|sljedeća|naredna", "next", r"\W*", r"\W*$")
NEXT_PAGE = Phrases("(?:sledeća|sljedeća|naredna) stran(?:ic)?a", "next page", r"\W*", r"\W*$")
_ONLY_SUBSCRIBERS = "(?:samo|isključivo)(?: za| našim| naše)* pretplatni[kc]"
PAYWALL = Phrases(
    f"(?:tekst|član(?:ak|c)|sadržaj|vest|vijest|nastavak|čita).{{0,60}}{_ONLY_SUBSCRIBERS}"
    f"|^(?!koment).*{_ONLY_SUBSCRIBERS}\\w*(?:[.!:]|\\W*$)"
    "|(?:ste|postanite)(?: već| naš)? pretplatni[kc]"
    "|pretplatite se(?! na (?:\\w+ )?(?:.tampan|tiskan|pdf|kanal))"
    "|(?:da biste|za) nastav\\w+ (?:sa )?čitanj|otključaj\\w* (?:\\w+ )?(?:tekst|član|sadržaj)"
    "|(?:nastavak|ostatak|ceo|cijeli|kompletan) (?:tekst|član|sadržaj).{0,40}"
    "(?:pretplat|prijav|štampan|izdanj|samo korisnicima)",
    "subscribers? only|(?:only|exclusive(?:ly)?|available|is) (?:for|to) (?:paid |paying )?subscribers"
    "|already a subscriber|unlock (?:this|the full)|(?:continue|keep) reading.{0,40}(?:subscri"
    "|log ?in|sign in)"
    "|(?:subscribe|log ?in|sign (?:in|up)|register).{0,30} to (?:continue|keep reading|read)"
    "|für abonnenten|weiterlesen mit|réservée? aux abonnés|para suscriptores",
    r"(?:\b|^)",
    "(?!.*(?:newsletter|bilten|билтен))",
)
MAINTENANCE = Phrases(
    "(?:sajt|stranica|strana|portal|server|sistem|servis)(?: je| trenutno| privremeno)* "
    "(?:nedostup|nije dostup|nije trenutno dostup|ne radi|u izradi|se ažurira)|(?:u|u fazi) održavanj[ua]"
    "|održavanj\\w+ (?:sajta|stranice|portala|servera|(?:sistema )?(?:je )?u toku)|radovi na sajtu"
    "|u toku (?:je|su) (?:\\w+ )?održavanj|uskoro se vraćamo|vraćamo se (?:uskoro|za )"
    "|pokušajte (?:ponovo|kasnije)",
    "(?:under|for|scheduled|undergoing) maintenance|maintenance mode|under construction|be (?:right )?back "
    "(?:soon|shortly)|(?:temporarily|service|currently) unavailable|try again later|bad gateway"
    "|internal server error|error establishing a database|too many requests|wartungsarbeiten|en maintenance",
    r"\b",
)
# The whole title of a page that stands for a missing one.
NOT_FOUND = Phrases(
    "(?:greška\\W+)?404|(?:tražen[ai] |ova )?(?:stran(?:ic)?a|vest|vijest|članak|sadržaj)"
    "(?: koj[ui] tražite)? (?:nije (?:pro)?nađena?|(?:više )?ne postoji)",
    "error\\W+404|(?:page |article )?not found|(?:that |this )?page (?:can.?t|cannot|could not) be found"
    "|seite nicht gefunden",
    r"\W*(?:(?:oops|ups|error|greška|грешка|404)\W+)*",
    r"(?:\W+404)?\W*$",
)
LOADING = Phrases("učitava|sačekajte", "loading|please wait")
ACCEPT = Phrases(
    "prihvat|slažem se|saglasan|u redu", "accept|(?:i )?agree|allow|alle akzeptieren|zustimmen", r"\W*"
)
CONSENT = Phrases(
    "(?:prihvat|koristi|saglasn|slaže|pristan)\\w*.{0,60}kolačić|kolačić\\w*.{0,80}(?:prihvat|saglasn|slaže)",
    "(?:accept|uses?|allow|agree|consent).{0,60}cookies|before you continue|we value your privacy"
    "|cookies.{0,60}(?:akzeptieren|zustimmen)|(?:verwenden|utilis\\w+|utiliza\\w*).{0,30}cookies",
)
SCRIPT_CHECK = Phrases(
    "(?:uključi|omogući|aktiviraj)\\w* (?:\\w+ )?java|niste robot|(?:prover|provjer)\\w+ (?:\\w+ )?"
    "(?:pregledač|preglednik)|čekaonic|pristup (?:je )?(?:odbijen|zabranjen)",
    "(?:enable|turn on|requires?|activate|укључите|омогућите) (?:js|javascript)|javascript (?:is|must be) "
    "(?:disabled|required|enabled)|checking (?:your browser|if the site)|just a moment|are you a (?:ro)?bot"
    "|(?:you are|you.re) (?:a )?(?:human|not a (?:ro)?bot)|captcha|waiting room|access denied|unusual traffic"
    "|request (?:was )?(?:blocked|rejected|unsuccessful)|javascript aktivieren",
)
