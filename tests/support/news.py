"""Invented news in Serbian, a paragraph a string."""

WIRE = [
    "Banka Morava od sledećeg meseca odobrava kredite malim preduzećima sa juga zemlje, uz rok otplate do "
    "sedam godina i poček od šest meseci, saopšteno je danas u Nišu.",
    "Zahtev se podnosi u bilo kojoj ekspozituri, a odgovor stiže za najviše pet radnih dana. Za iznose do "
    "dva miliona dinara banka ne traži hipoteku ni žirante.",
    "Privrednici kažu da je ponuda stigla u pravo vreme, jer su tokom prošle godine mnogi odložili nabavku "
    "mašina i zapošljavanje novih radnika zbog skupog zaduživanja.",
]
OTHER = [
    "Zaposleni u centrali stupili su jutros u jednočasovni štrajk upozorenja, tražeći veće plate i isplatu "
    "zaostalog regresa, rekao je predsednik sindikata.",
    "Uprava je pozvala štrajkački odbor na pregovore u četvrtak, ali unapred poručuje da povišica ne može "
    "biti veća od rasta cena na malo.",
]
BACKGROUND = (
    "Banka Morava osnovana je pre trideset godina, posluje u četrdeset gradova, ima oko hiljadu zaposlenih "
    "i po visini bilansne sume zauzima deveto mesto na domaćem tržištu."
)
