"""The words with which a person says outright that something is to last."""

import re

_CLAUSE = r"(?:^|[,;:(] ?|[.!?] | [-—–] |\b(?:and|but|so|also|please|pls|just) )"
_ENGLISH = (
    r"\b(?:from (?:now|here) on|(?:going|moving) forward|henceforth|as a rule|as always|for future reference)\b",
    rf"{_CLAUSE}(?:next time|(?:in|for) (?:the )?future(?:,|:| (?:please|do|don['’]?t|use|always|never)\b))",
    rf"{_CLAUSE}(?:(?:can|could) you |i want you to )?(?:remember|(?:keep|bear) in mind)(?! (?:when|what|how|me)\b)"
    r"(?=[ ,:]+\w)",
    r"^[\w ]{0,20}\b(?:rule|convention|policy|decision|preference|lesson learned)s?:",
    r"\b(?:our|team|house|project|repo) (?:rule|convention|policy)\b",
    # An order or a habit. "Never worked", "always fails" and "never mind" only describe.
    rf"{_CLAUSE}(?:(?:we|you) (?:should |must )|we |(?:can|could) you |remember to )?(?:always|never(?: ever)?) "
    r"(?!mind\b|been\b|seen\b|have\b|had\b|the\b|an?\b|\w+(?:[^e]ed|[^su]s|ing)\b)[\w`]",
    r"\b(?:don['’]?t|do not) ever\b|[,.] (?:ever|always|never)[.!]*$",
)
# For each language: "from now on" and "remember", and then "always" or "never" with an order.
_OTHERS = (
    r"(?:^|[,，。、 ])(?:以[后後]|往[后後])|今[后後]|[从從](?:现在|現在|今)|[记記]住|一律|永[远遠](?:不要|别|別|用|使用)|始[终終](?:用|使用)",
    r"これから[はも]|次回から|覚えて(?:おいて|ください)|(?:常に|いつも|毎回|絶対に).*(?:[てで](?:ください|下さい)?|こと)[。！]?$",
    r"앞으로|이제부터|기억해|(?:항상|절대).*(?:줘|세요|마|것)[.!]?$",
    r"\b(?:ab (?:jetzt|sofort)|von nun an|künftig|merke? dir|niemals)\b|\b(?:bitte|(?:be)?nutze?|verwende|schreibe?) (?:immer|nie)\b"
    r"|^(?:immer|nie) .*en[.!]?$",
    r"\b(?:désormais|dorénavant|à partir de maintenant|à l['’]avenir|souviens-toi|retiens)\b"
    r"|^(?:\w+(?:e|ez|is|ds) toujours|toujours \w+(?:er|ir|re)|(?:ne |n['’])(?:\w+ )?jamais)\b",
    r"\b(?:a partir de (?:ahora|agora)|de (?:ahora en adelante|agora em diante)|daqui (?:pra|para a) frente|d['’]ora in (?:poi|avanti)"
    r"|recuerda|lembre-se|ricorda(?:ti)? (?:che|di))\b|^(?:us[ae]|utiliz\w+|escr\w+|scrivi|r[ei]spond\w) s(?:ie|e)mpre\b"
    r"|^(?:s(?:ie|e)mpre|nunca) (?:us[ae]s?|utili[cz]\w+|escr\w+|haz|hagas|faça)\b|^non \w+re mai\b",
    r"\b(?:od teraz|odtąd|na przyszłość|(?:za)?pamiętaj)\b|\b(?:zawsze|nigdy nie) \w+(?:[aui]j|isz)\b",
    r"\b(?:отныне|впредь|с этого момента|на будущее|запомни(?:те)?)\b|\b(?:всегда|никогда не) \w+(?:[^ыо]й|[шдвир]и|[^тс]ь|[йи]те)\b",
)
_DECLARES = re.compile("|".join((*_ENGLISH, *_OTHERS)), re.IGNORECASE)


def declares_it_lasts(sentence: str) -> bool:
    return bool(_DECLARES.search(sentence))
