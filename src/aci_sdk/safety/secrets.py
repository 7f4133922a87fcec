"""Secrets: filled in only on their own sites, and taken out of everything else."""

import base64
import html
import json
import re
from collections.abc import Mapping
from typing import Any, TypeVar
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import BaseModel

from aci_sdk.backend import Secret
from aci_sdk.errors import ActionDenied, SiteNotAllowed
from aci_sdk.safety.sites import Sites

T = TypeVar("T")

MASK = "••••••••"
PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_CREDENTIAL = re.compile(r"((access|auth|id)_?)?token|api_?key|(client_?)?secret|password", re.IGNORECASE)
_SHORTEST_TOKEN = 16
"""A shorter value, as in `?token=bitcoin`, may be an ordinary word of the page."""
_SHORTEST_PASSWORD = 6
_SHORTEST_FRAGMENT = 5
_SHORTEST_CUT_TEXT = 80
_KEPT_FIELDS = {"picture", "ref", "role", "kind", "path", "sha256"}


def _literal(text: str) -> str:
    """An escape that Python and JavaScript read alike."""
    return "".join(c if c.isalnum() or not c.isascii() else f"\\x{ord(c):02x}" for c in text)


def _any_spelling(character: str) -> str:
    """The character as it is, and as a URL, JSON or HTML would write it."""
    percent = "".join(f"%(?:25)*{byte:02x}" for byte in character.encode())
    if character.isspace():
        return f"(?:\\s|\\x2b|%2b|\\\\+[nrt]|{percent})+"
    spellings = {_literal(character), _literal(html.escape(character)), percent}
    if not character.isalnum() or not character.isascii():
        spellings |= {f"&#0*{ord(character)};", f"&#x0*{ord(character):x};", f"\\\\+u{ord(character):04x}"}
        spellings |= {f"\\\\+{_literal(character)}", _literal(json.dumps(character)[1:-1]).replace("\\x5c", "\\\\+")}
    return f"(?:{'|'.join(sorted(spellings, key=len, reverse=True))})"


class Vault:
    def __init__(self, secrets: Mapping[str, Secret]) -> None:
        self._values = {name: secret.value for name, secret in secrets.items()}
        self._sites = {name: Sites.parse(secret.sites) for name, secret in secrets.items()}
        self._stand_ins = {value: f"{{{{{name}}}}}" for name, value in self._values.items()}
        self._copied: set[str] = set()
        self._compile()

    def _compile(self) -> None:
        self._longest_first = sorted(self._stand_ins, key=len, reverse=True)
        self.pattern = "|".join(f"({''.join(map(_any_spelling, ' '.join(v.split())))})" for v in self._longest_first)
        """Matches any secret, ignoring case, in Python and in JavaScript. Empty if there are none."""
        self._regex = re.compile(self.pattern, re.IGNORECASE)

    def learn(self, password: str) -> None:
        """Hide a password that was never registered. A short one, or the word itself, would blot out the page."""
        password = password.strip()
        worth_hiding = _SHORTEST_PASSWORD <= len(password) <= 1000 and password.lower() != "password"
        if worth_hiding and password not in self._stand_ins and not self.names_in(password):
            self._stand_ins[password] = MASK
            self._compile()

    def learn_login(self, user: str, password: str) -> None:
        """Hide a password for HTTP authentication, also as a server that echoes its headers would show it."""
        pair = f"{user}:{password}"
        self.learn(password)
        self.learn(base64.b64encode(pair.encode()).decode())
        if password and password.strip() not in self._stand_ins:
            self.learn(pair)

    def learn_from_address(self, url: str) -> None:
        """Hide the password in `user:password@`, and a token in the query or the fragment."""
        parts = urlsplit(url)
        fields = parse_qsl(f"{parts.query}&{parts.fragment}")
        tokens = [value for name, value in fields if _CREDENTIAL.fullmatch(name) and len(value) >= _SHORTEST_TOKEN]
        for credential in (unquote(parts.password or ""), *tokens):
            self.learn(credential)

    def names_in(self, text: str) -> set[str]:
        """The secrets that typing this would enter, by placeholder or by value."""
        spelled_out = {name for name, value in self._values.items() if value in text}
        return spelled_out | (set(PLACEHOLDER.findall(text)) & self._values.keys())

    def is_only_placeholders(self, text: str) -> bool:
        return not PLACEHOLDER.sub(lambda m: "" if m[1] in self._values else m[0], text).strip("\r\n")

    def check(self, names: set[str], *urls: str) -> None:
        for name in sorted(names):
            sites = self._sites[name]
            if elsewhere := [url for url in urls if not sites.allows(url)]:
                raise SiteNotAllowed(f"The secret {name!r} is for {sites}, not {sites.name_of_refused(elsewhere[0])}.")

    def check_first(self, text: str) -> None:
        """After a tab or a line break, the focus may be on a site that nobody has checked."""
        if names := self.names_in("".join(re.split(r"[\t\r\n]", text, maxsplit=1)[1:])):
            raise ActionDenied(f"The secret {min(names)!r} can't follow a tab or a line break. Type it by itself.")

    def check_address(self, url: str) -> None:
        """Even a secret's own site may redirect, and pass its address on."""
        if names := set(PLACEHOLDER.findall(unquote(url))) & self._values.keys():
            raise ActionDenied(f"The secret {min(names)!r} can't go into an address. If a link has it, click the link.")

    def check_prompt(self, text: str) -> None:
        if names := self.names_in(text):
            raise ActionDenied(f"The secret {min(names)!r} can't go into a dialog, since any frame may have opened it.")

    def fill(self, text: str) -> str:
        """In one pass, so that no value is read as a placeholder. Other `{{names}}` stay as they are."""
        return PLACEHOLDER.sub(lambda match: self._values.get(match[1], match[0]), text)

    def copied_on(self, url: str) -> None:
        """The clipboard may now hold any secret of this site."""
        self._copied |= {name for name, sites in self._sites.items() if sites.allows(url)}

    def check_paste(self, url: str, clipboard: str, *, alone: bool) -> None:
        """Other keys in the same press could work a Copy button, or move the focus to another site's frame."""
        held = self._copied | self.names_in(self.scrub(clipboard))
        self.check(held, url)
        if not alone and (held or any(sites.allows(url) for sites in self._sites.values())):
            raise ActionDenied("The clipboard may hold a secret, so paste in a step of its own.")

    def _scrub_text(self, text: str) -> str:
        text = self._regex.sub(lambda m: self._stand_ins[self._longest_first[(m.lastindex or 1) - 1]], text)
        if len(text) < _SHORTEST_CUT_TEXT:
            return text
        return "…".join(map(self._scrub_fragment, text.split("…")))

    def _scrub_fragment(self, text: str) -> str:
        """Long text is cut short in places, and a cut can fall inside a secret."""
        for value in self._longest_first:
            start = text.find(value[:_SHORTEST_FRAGMENT], -len(value))
            if start >= 0 and value.startswith(text[start:]):
                return text[:start] + self._stand_ins[value]
        return text

    def _scrub(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._scrub_text(value)
        if isinstance(value, list | tuple):
            return type(value)(map(self._scrub, value))
        if isinstance(value, dict):
            return {self._scrub(key): self._scrub(item) for key, item in value.items()}
        if isinstance(value, BaseModel):
            return value.model_copy(update={k: self._scrub(v) for k, v in value if k not in _KEPT_FIELDS})
        return value

    def scrub(self, value: T) -> T:
        """Text, JSON values or a model, with each secret replaced by its placeholder."""
        if not self.pattern or value is None:
            return value
        if isinstance(value, BaseModel):
            whole = value.model_dump_json(exclude={"picture"})
            if not self._regex.search(whole) and not any(v[:_SHORTEST_FRAGMENT] in whole for v in self._longest_first):
                return value
        scrubbed: T = self._scrub(value)
        return scrubbed
