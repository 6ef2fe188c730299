"""Set phrases of news pages, in Serbian (both scripts), Croatian, English and a few other languages."""

from __future__ import annotations

import re

_LETTERS = dict(zip("abvgdđežzijklmnoprstćufhcčš", "абвгдђежзијклмнопрстћуфхцчш", strict=True))
_LETTERS |= {"lj": "љ", "nj": "њ", "dž": "џ"}
_LETTER = re.compile(r"\\.|lj|nj|dž|\w")
_PLAIN = str.maketrans("žćčš", "zccs")


def serbian(pattern: str) -> str:
    """A lower-case Latin pattern as alternatives: as it is, in Cyrillic, and typed without diacritics."""
    cyrillic = _LETTER.sub(lambda letter: _LETTERS.get(letter[0], letter[0]), pattern)
    return "|".join(dict.fromkeys([pattern, cyrillic, pattern.translate(_PLAIN)]))


def _any(local: str, others: str, before: str = "", after: str = "") -> re.Pattern[str]:
    return re.compile(f"{before}(?:{serbian(local)}|{others}){after}", re.IGNORECASE)


# What introduces a link to another article.
SEE_ALSO = _any(
    "(?:pročitaj|pogledaj|vidi|saznaj)(?:te)? (?:još|i|takođe|više|ovo)|povezan\\w+|slične vesti"
    "|ne propustite|možda vas zanima",
    "read (?:more|also|next)|also read|see (?:also|more)|related|don.t miss|lesen sie (?:auch|mehr|hier)"
    "|mehr zum thema|auch (?:interessant|lesen)|(?:à )?lire aussi|lee también|leia também|leggi anche"
    "|читайте также",
    r"\W*",
    r"\b",
)
# A heading over readers' comments.
COMMENTS = _any(
    "(?:svi |vaši )?komentar[ia](?: čitalaca| čitatelja)?|(?:ostavi|pošalji)(?:te)? (?:komentar|odgovor)",
    "(?:reader.?s?.? )?comments|responses|leave a (?:reply|comment)|(?:leser)?kommentare|commentaires"
    "|coment[aá]rios|commenti|комментарии",
    r"[\W\d]*",
    r"[\W\d]*$",
)
# The beginning of a picture's credit.
CREDIT = _any(
    "foto(?:grafija)?|ilustracija|izvor fotografije",
    "photo(?:graph)?(?: credit)?|image(?: credit| source)?|credit|bild(?:rechte|quelle)?",
    r"\W*",
    r"\s*[:/|]",
)
# A line that a site puts in or after every article.
NOTICE = _any(
    "(?:za)?pratite nas|bonus video|preuzmite (?:našu |\\w+ )?aplikaciju|sva prava zadržana"
    "|podeli(?:te)?\\W*$|tekst se nastavlja|(?:oglas|reklama)\\W*$|tagovi\\W|prijavite se (?:na|za) ",
    "follow us|sign up (?:for|to|here)|subscribe (?:to|for|now)|share (?:this|on)|©|copyright "
    "|(?:advertisement|anzeige|werbung|publicidad|publicité)\\W*$|(?:story|article) continues|tags\\s*:",
    r"[^\w©]*",
)
PAYWALL = _any(
    "pretplatni[kc]|pretplatite se|uz pretplatu|(?:nastavak|ostatak|ceo|cijeli) (?:tekst|član)\\w*.{0,40}"
    "(?:pretplat|prijav|štampan|izdanj)|(?:da biste|za) nastav\\w+ (?:sa )?čitanj|otključaj",
    "subscribers? only|(?:for|to) (?:paid |paying )?subscribers|already a subscriber|unlock (?:this|the full)"
    "|(?:subscribe|log ?in|sign (?:in|up)|register).{0,30} to (?:continue|keep|read)"
    "|(?:continue|keep) reading.{0,40}(?:subscri|log ?in|sign in)|abonnenten|weiterlesen mit"
    "|réservée? aux abonnés|para suscriptores",
)
MAINTENANCE = _any(
    "(?:sajt|stranica|strana|portal|server|sistem|servis)\\w*.{0,30}(?:održavanj|nedostup|nije dostup|izradi"
    "|ne radi)|održavanj\\w+ (?:sajta|stranice|portala|sistema|servera|(?:je )?u toku)|radovi na sajtu"
    "|uskoro se vraćamo|vraćamo se uskoro|pokušajte (?:ponovo )?kasnije",
    "(?:under|for|scheduled|undergoing) maintenance|maintenance mode|under construction|be (?:right )?back "
    "(?:soon|shortly)|(?:temporarily|service|currently) unavailable|try again later|bad gateway"
    "|internal server error|error establishing a database|too many requests|wartungsarbeiten|en maintenance",
)
CONSENT = _any(
    "(?:prihvat|koristi|saglasn|slaže|pristan)\\w*.{0,60}kolačić|kolačić\\w*.{0,80}(?:prihvat|saglasn|slaže)",
    "(?:accept|uses?|allow|agree|consent).{0,60}cookies|before you continue|we value your privacy"
    "|cookies.{0,60}(?:akzeptieren|zustimmen)|(?:verwenden|utilis\\w+|utiliza\\w*).{0,30}cookies",
)
SCRIPT_CHECK = _any(
    "(?:uključi|omogući|aktiviraj)\\w* (?:\\w+ )?java|niste robot|(?:prover|provjer)\\w+ (?:\\w+ )?"
    "(?:pregledač|preglednik)|čekaonic|pristup (?:je )?(?:odbijen|zabranjen)",
    "(?:enable|turn on|requires?|activate|укључите|омогућите) (?:js|javascript)|javascript (?:is|must be) "
    "(?:disabled|required|enabled)|checking (?:your browser|if the site)|just a moment|are you a (?:ro)?bot"
    "|(?:you are|you.re) (?:a )?(?:human|not a (?:ro)?bot)|captcha|waiting room|access denied|unusual traffic"
    "|request (?:was )?(?:blocked|rejected|unsuccessful)|javascript aktivieren",
)
