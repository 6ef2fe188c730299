"""The words that no paradigm makes: function words, pronouns, numerals and the irregular words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from wmspider.fst.languages.hbs import adjectives
from wmspider.fst.languages.hbs.paradigms import SOFT, Part, endings

# A form that stands here has no other reading, unless it is also in SHARED_FORMS: "prema" is no noun.
_UNINFLECTED = {
    "PREP+p2": """bez blizu do duž ispod ispred iz iza između iznad izvan kod kraj nadomak nakon nasred niže
        od oko osim osem sem pokraj poput pored posle poslije posred povodom povrh pre prije preko prilikom
        protiv putem radi tokom tijekom umesto umjesto unutar usled uslijed usred van zarad zbog širom
        diljem uoči krajem početkom sredinom posredstvom mimo ponad podno nadohvat glede namesto""",
    "PREP+p3": "k ka nasuprot uprkos usprkos unatoč nadomak naspram spram",
    "PREP+p3+p7": "prema",
    "PREP+p4": "kroz niz uz uza",
    "PREP+p4+p6": "među nad nada pod poda pred preda",
    "PREP+p4+p7": "na o po",
    "PREP+p2+p4+p6": "za",
    "PREP+p2+p4+p7": "u",
    "PREP+p2+p6": "s sa",
    "PREP+p7": "pri",
    "CONJ": """a ako ali čim da dok dakle eda i iako ili jer kad kada kako kao mada makar međutim nego neka
        ni niti no odnosno otkad otkada otkako pa pak pošto premda stoga što te ukoliko već zato kamoli""",
    "PAR": "baš čak da evo eto eno i li ne ni zar valjda možda naime bar barem neka jedino samo god nek pak",
    "INT": "ah aha au avaj eh ej hej hm jao joj oh oj uh ura zdravo ćao halo alo bravo",
    "ADV": """bar barem blizu čak danas daleko dakle doduše dole dolje donekle dosad dosada doskora dosta
        dotle dovde drugde drugdje gde gdje gore gotovo iako ikad ikada ikako inače ionako ipak isuviše itd
        iznova jedva jesenas još juče jučer jutros kad kada kako kamo katkad koliko kuda letos ljetos malo
        manje međutim mnogo možda nadalje naglas naime najmanje najpre najprije najviše najzad nakratko
        nakon napokon napolje napolju napred naprijed naprotiv naravno nasamo natrag nazad nažalost negde
        negdje nekad nekada nekako nekoliko nešto nigde nigdje nikad nikada nikako nikuda nimalo noćas
        odakle odande odatle odavde odavno odjednom odmah odnedavno odozdo odozgo odsad oduvek oduvijek oko
        onako onamo onda onde ondje onoliko opet otkud otprilike otud otuda ovako ovamo ovde ovdje ovoliko
        ponajviše ponegde ponegdje ponekad ponovo ponovno posle poslije potom pre prije prekjuče prekosutra
        previše proletos sad sada samo sasvim sinoć skoro smesta smjesta stoga suviše sutra sutradan svakako
        svuda svugde svugdje štaviše štoviše tad tada tako takođe također tamo tek toliko tu ubrzo ubuduće
        uglavnom ujedno ujutro ujutru ukratko umalo unapred unaprijed unazad unutra uopšte uopće uostalom
        upravo uskoro usput utoliko uveče uvečer uvek uvijek uveliko uzalud uživo vani večeras veoma već
        više vrlo zaista doista zajedno zapravo zasad zasada zatim zato zašto zauvek zauvijek zauzvrat zimus
        jednom dvaput triput pomalo pogotovo širom nadasve ponaosob naposletku naposljetku pritom pola
        popodne premalo odsto posto""",
    "NUM": """nula pet šest sedam osam devet deset jedanaest dvanaest trinaest četrnaest petnaest šesnaest
        sedamnaest osamnaest devetnaest dvadeset trideset četrdeset pedeset šezdeset sedamdeset osamdeset
        devedeset sto dvesta dvjesto trista tristo četiristo petsto šeststo sedamsto osamsto devetsto dvoje
        troje četvoro petoro šestoro sedmoro osmoro devetoro desetoro četvero petero oboje desetak
        petnaestak dvadesetak tridesetak četrdesetak pedesetak stotinak""",
}
_SHARED = """kraj niz radi oko putem tokom krajem početkom sredinom povodom prilikom posredstvom niže nada
    preda poda više manje gore najviše najmanje malo daleko gotovo zdravo sto nula pola sam tim tima biće
    bit budi moći meni oči ponovno deca djeca ljudi ljude ljudima vremenom kod pod budući braća braće
    braći braću braćom dece deci decu decom djece djeci djecu djecom dosada jedino niti sobom soli večeri
    zasada uoči tih tijekom stola stolu stolom stolovi stolova stolove stolovima biste biću potom pošto
    budite budimo"""
SHARED_FORMS = frozenset(_SHARED.split())

# A lemma, its codes, and its forms with their inflections.
_INFLECTED = """
ja PRO ja:xs1 mene:xs2:xs4 me:xs2:xs4 meni:xs3:xs7 mi:xs3 mnom:xs6 mnome:xs6
ti PRO ti:ys1:ys3:ys5 tebe:ys2:ys4 te:ys2:ys4 tebi:ys3:ys7 tobom:ys6
mi PRO mi:xp1 nas:xp2:xp4 nama:xp3:xp6:xp7 nam:xp3
vi PRO vi:yp1:yp5 vas:yp2:yp4 vama:yp3:yp6:yp7 vam:yp3
on PRO on:zms1 njega:zms2:zms4:zns2:zns4 ga:zms2:zms4:zns2:zns4 njemu:zms3:zms7:zns3:zns7 mu:zms3:zns3
on PRO njim:zms6:zns6 njime:zms6:zns6 nj:zms4
ona PRO ona:zfs1 nje:zfs2 je:zfs2:zfs4 njoj:zfs3:zfs7 joj:zfs3 nju:zfs4 ju:zfs4 njom:zfs6 njome:zfs6
ono PRO ono:zns1
oni PRO oni:zmp1 one:zfp1 ona:znp1 njih:zp2:zp4 ih:zp2:zp4 njima:zp3:zp6:zp7 im:zp3
sebe PRO sebe:2:4 se:2:4 sebi:3:7 sobom:6
sav PRO sav:ms1:ms4 sva:fs1:np1:np4 sve:ns1:ns4:fs2:mp4:fp1:fp4 svi:mp1 svu:fs4 svom:fs6
sav PRO svega:ms2:ns2 sveg:ms2:ns2 svemu:ms3:ms7:ns3:ns7 svem:ms3:ms7:ns3:ns7 svih:p2 sviju:p2
sav PRO svim:ms6:ns6:p3:p6:p7 svima:p3:p6:p7 svo:ns1:ns4
moj PRO mog:ms2:ms4:ns2 moga:ms2:ms4:ns2 mom:ms3:ms7:ns3:ns7 mome:ms3:ms7:ns3:ns7
tvoj PRO tvog:ms2:ms4:ns2 tvoga:ms2:ms4:ns2 tvom:ms3:ms7:ns3:ns7 tvome:ms3:ms7:ns3:ns7
svoj PRO svog:ms2:ms4:ns2 svoga:ms2:ms4:ns2 svom:ms3:ms7:ns3:ns7 svome:ms3:ms7:ns3:ns7
koji PRO kog:ms2:ms4:ns2 koga:ms2:ms4:ns2 kom:ms3:ms7:ns3:ns7 kome:ms3:ms7:ns3:ns7
taj PRO time:ms6:ns6
sav PRO svime:ms6:ns6
popodne N popodne:ns1:ns4 popodneva:ns2 popodnevu:ns3:ns7
sto N sto:ms1:ms4 stola:ms2 stolu:ms3:ms7 stolom:ms6 stolovi:mp1 stolova:mp2 stolove:mp4 stolovima:mp3:mp6:mp7
vreme N vremena:ns2:np1:np2:np4 vremenu:ns3:ns7 vremenom:ns6 vremenima:np3:np6:np7
ovaj PRO ovime:ms6:ns6
dva NUM dva:m1:m4:n1:n4 dve:f1:f4 dvije:f1:f4 dvaju:m2:n2 dveju:f2 dviju:f2 dvama:m3:m6:m7 dvema:f3:f6:f7
oba NUM oba:m1:m4:n1:n4 obe:f1:f4 obje:f1:f4 obaju:m2:n2 obeju:f2 obiju:f2 obema:f3:f6:f7 objema:f3:f6:f7
tri NUM tri:1:4 triju:2 trima:3:6:7
četiri NUM četiri:1:4 četiriju:2 četirima:3:6:7
biti V+Aux biti:W bit:W sam:Pxs si:Pys je:Pzs smo:Pxp ste:Pyp su:Pzp jesam:Pxs jesi:Pys jeste:Pzs:Pyp jest:Pzs
biti V+Aux jesmo:Pxp jesu:Pzp nisam:Pxs nisi:Pys nije:Pzs nismo:Pxp niste:Pyp nisu:Pzp budem:Pxs budeš:Pys
biti V+Aux bude:Pzs budemo:Pxp budete:Pyp budu:Pzp bih:Axs bi:Ays:Azs:Azp bismo:Axp biste:Ayp biše:Azp
biti V+Aux bio:Gsm bila:Gsf:Gpn bilo:Gsn bili:Gpm bile:Gpf biću:Fxs bićeš:Fys biće:Fzs:Fzp bićemo:Fxp
biti V+Aux bićete:Fyp budi:Yys budimo:Yxp budite:Yyp budući:S bejah:Ixs beše:Iys:Izs bejaše:Iys:Izs
biti V+Aux behu:Izp bejahu:Izp bijaše:Iys:Izs bijahu:Izp bješe:Iys:Izs
biti V bijem:Pxs biješ:Pys bije:Pzs bijemo:Pxp bijete:Pyp biju:Pzp bij:Yys bijte:Yyp bijući:S
moći V moći:W mogu:Pxs:Pzp možeš:Pys može:Pzs možemo:Pxp možete:Pyp mogao:Gsm mogla:Gsf:Gpn moglo:Gsn
moći V mogli:Gpm mogle:Gpf mogavši:X mogoh:Axs mogoše:Azp mogaše:Izs
hteti V hteti:W hteo:Gsm htela:Gsf:Gpn htelo:Gsn hteli:Gpm htele:Gpf htedoh:Axs htede:Ays:Azs htedoše:Azp
htjeti V htjeti:W htio:Gsm htjela:Gsf:Gpn htjelo:Gsn htjeli:Gpm htjele:Gpf htjedoh:Axs htjede:Ays:Azs
nemoj V nemoj:Yys nemojmo:Yxp nemojte:Yyp
čovek N ljudi:mp1:mp2:mp5 ljude:mp4 ljudima:mp3:mp6:mp7
čovjek N ljudi:mp1:mp2:mp5 ljude:mp4 ljudima:mp3:mp6:mp7
dete N deca:np1 dece:np2 deci:np3:np7 decu:np4 decom:np6
dijete N djeteta:ns2 djetetu:ns3:ns7 djetetom:ns6 djeca:np1 djece:np2 djeci:np3:np7 djecu:np4 djecom:np6
brat N braća:mp1 braće:mp2 braći:mp3:mp7 braću:mp4 braćom:mp6
vrijeme N vremena:ns2:np1:np2:np4 vremenu:ns3:ns7 vremenom:ns6 vremenima:np3:np6:np7
oko N oko:ns1:ns4 oka:ns2 oku:ns3:ns7 okom:ns6 oči:fp1:fp4 očiju:fp2 očima:fp3:fp6:fp7
uho N uši:fp1:fp4 ušiju:fp2 ušima:fp3:fp6:fp7
uvo N uši:fp1:fp4 ušiju:fp2 ušima:fp3:fp6:fp7
nebo N nebesa:np1:np2:np4 nebesima:np3:np6:np7
veče N veče:ns1:ns4 večeri:fs2:fs3:fs7:fp1:fp2:fp4 večerima:fp3:fp6:fp7
kći N kći:fs1 kćer:fs4 kćeri:fs2:fs3:fs7:fp1:fp2:fp4 kćerju:fs6 kćerima:fp3:fp6:fp7
mati N mati:fs1 mater:fs4 matere:fs2:fp1:fp4 materi:fs3:fs7 materom:fs6
so N so:fs1:fs4 soli:fs2:fs3:fs7:fp1:fp2:fp4 solju:fs6 solima:fp3:fp6:fp7
doba N doba:ns1:ns2:ns4:np1:np2:np4 dobu:ns3:ns7 dobom:ns6
podne N podne:ns1:ns4 podneva:ns2 podnevu:ns3:ns7
"""
_TO_WANT = "ću:Pxs ćeš:Pys će:Pzs:Pzp ćemo:Pxp ćete:Pyp"
_INTERROGATIVE = {
    "ko tko": "koga:2:4 kog:2:4 kome:3:7 komu:3 kom:3:7 kim:6 kime:6",
    "šta što": "čega:2 čemu:3:7 čim:6 čime:6",
}
# Declined as adjectives: each lemma with its stem, if that is not the lemma without its -i.
_ADJECTIVAL = {
    "PRO": """taj/t ovaj/ov onaj/on moj tvoj svoj naš vaš njegov njen njezin njihov koji čiji nečiji ničiji
        ičiji svačiji neki svaki poneki kakav/kakv takav/takv ovakav/ovakv onakav/onakv nekakav/nekakv
        nikakav/nikakv ikakav/ikakv svakakav/svakakv koliki toliki ovoliki onoliki nijedan/nijedn
        ijedan/ijedn""",
    "NUM": "jedan/jedn",
}
_ORDINALS = """prvi drugi treći četvrti peti šesti sedmi osmi deveti deseti jedanaesti dvanaesti trinaesti
    četrnaesti petnaesti šesnaesti sedamnaesti osamnaesti devetnaesti dvadeseti trideseti četrdeseti
    pedeseti šezdeseti sedamdeseti osamdeseti devedeseti stoti hiljaditi tisućiti"""
ORDINALS = frozenset(_ORDINALS.split())


def _rows() -> Iterator[tuple[str, Part]]:
    for codes, words in _UNINFLECTED.items():
        yield from ((word, Part(word, tuple(codes.split("+")), {"": ()})) for word in words.split())
    for line in _INFLECTED.strip().splitlines():
        lemma, codes, table = line.split(" ", 2)
        yield lemma, Part("", tuple(codes.split("+")), endings(table))
    for lemma in ("hteti", "htjeti"):
        yield from ((lemma, Part(stem, ("V", "Aux"), endings(_TO_WANT))) for stem in ("", "ne", "ho"))
    for nominatives, table in _INTERROGATIVE.items():
        for prefix in ("", "ne", "ni", "i", "sva"):
            for lemma in (prefix + nominative for nominative in nominatives.split()):
                yield lemma, Part(lemma, ("PRO",), {"": ("1", "4") if "š" in lemma else ("1",)})
                yield lemma, Part(prefix, ("PRO",), endings(table))
    tables = endings(adjectives.HARD), endings(adjectives.SOFT_ENDINGS)
    for code, words in _ADJECTIVAL.items():
        for lemma, _, stem in (word.partition("/") for word in words.split()):
            stem = stem or lemma.removesuffix("i")
            yield lemma, Part(stem, (code,), tables[stem.endswith(SOFT)])
            if lemma[-1] != "i":
                yield lemma, Part(lemma, (code,), {"": ("ms1", "ms4")})


@cache
def closed_parts() -> dict[str, list[Part]]:
    """By lemma."""
    found = defaultdict(list)
    for lemma, part in _rows():
        found[lemma].append(part)
    return dict(found)


@cache
def closed_lemmas() -> dict[str, dict[str, None]]:
    """The lemmas of each form."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for lemma, parts in closed_parts().items():
        for part in parts:
            for ending in part.endings:
                found[part.stem + ending][lemma] = None
    return dict(found)
