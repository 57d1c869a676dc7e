"""How names are compared and taken apart, whatever they mean."""

import re
import unicodedata
from functools import lru_cache

remembered = lru_cache(maxsize=32_768)  # every rule asks again about each of up to 10,000 names


@remembered
def fold(name: str) -> str:
    """The form in which names are compared."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


@remembered
def words(name: str) -> frozenset[str]:
    """The words of a name, both as written and with camelCase taken apart."""
    name = unicodedata.normalize("NFC", name)
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return frozenset(re.findall(r"[^\W\d_]+|\d+", f"{name} {apart}".casefold()))


def letters(name: str) -> str:
    """The name in lower case, with its letters and digits alone."""
    return re.sub(r"[\W_]+", "", name.casefold())
