"""Whether two labels mean the same, apart from prices, counts and synonyms."""

import re
import unicodedata

# An amount of money, or a count in brackets, changes while its element stays the same.
_PASSING = re.compile(r"[$€£¥₹]\s?\d[\d.,]*|\d[\d.,]*\s?[€£¥₹]|\(\d+\)")
_FILLERS = frozenset({"a", "an", "the", "my", "your", "please", "now", "full"})
_SYNONYMS = {
    "cart": "basket|bag|trolley",
    "search": "find|look up|go",
    "checkout": "check out",
    "login": "log in|sign in|log on",
    "logout": "log out|sign out",
    "register": "sign up|create account",
    "submit order": "(?:place|confirm|complete|submit) (?:order|purchase)",
    "submit": "send",
    "save": "save changes",
    "next": "continue|proceed",
    "previous": "back",
    "quantity": "qty",
    "address": "(?:street|delivery|shipping) address",
    "delivery": "(?:delivery|shipping) (?:method|option)|shipping",
    "email": "e mail|email address",
    "username": "user name",
    "phone": "telephone|phone number",
}


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text.casefold()).split())


def words(text: str) -> str:
    """Without case, punctuation, prices and counts, unless those are all that there is."""
    text = folded(text)
    # Hindi and Thai write vowels as marks, which \w does not match.
    marks = "" if text.isascii() else "".join(sorted({c for c in text if unicodedata.category(c).startswith("M")}))
    return " ".join(re.findall(rf"\w[\w{marks}]*|(?<=\w)[+#]+", _PASSING.sub(" ", text))) or text


def gist(text: str) -> str:
    """The same for common ways of saying one thing. A word that adds meaning, such as "later", stays."""
    said = " ".join(word for word in words(text).split() if word not in _FILLERS)
    said = re.sub(r"^(?:go|proceed|continue) to ", "", said)
    for usual, others in _SYNONYMS.items():
        said = re.sub(rf"\b(?:{others})\b", usual, said)
    return said


def mentions(text: str, phrase: str) -> bool:
    return f" {words(phrase)} " in f" {words(text)} "
