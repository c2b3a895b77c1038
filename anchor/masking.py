"""Replace credentials in a text with `[masked]`, keeping their names and everything around them."""

import re
from collections.abc import Callable

MASK = "[masked]"

_PRIVATE_KEY = r"""
    (?P<value>-----BEGIN[A-Z0-9\ ]{1,20}KEY(?<!PUBLIC\ KEY)(?:\ BLOCK)?-----
      (?: (?>(?:[^-]++|-(?!----))*) -----END[A-Z0-9\ ]{1,30}-----
        | (?>(?:(?>(?:\s|\\[nr])*) [A-Za-z0-9+/=]{16,}+)+) ))  # pasted without its last line
"""
_URL_PASSWORD = r"://[^\s/:@]{0,128}+:(?P<value>[^\s/\"']{1,256})@(?=[\w\[])"
_HEADER = r"""(?i)
    (?: authorization["']?[\ \t]{0,4}[:=,][\ \t]{0,4}["']?(?:bearer|basic|token|bot)[\ ]{1,4}
      | \bbearer[\ ](?=[\w.~+/=-]{16}) )
    (?P<value>[\w~+/=-]{4,}+(?>(?:[.:][\w~+/=-]++)*))
"""
_CURL_USER = r"\bcurl\ [^\n]{0,200}?(?:-u|--user)[\ =][\"']?[^\s:]{1,128}+:(?P<value>[^\s\"']++)"

# What providers' tokens look like, each under a piece of text that all of its kind contain.
_TOKEN_SHAPES = {
    "sk-": r"sk-(?=[\w-]{0,60}\d)(?=[a-z0-9-]{0,20}[A-Za-z0-9_]{16})[\w-]{20,}+",
    "k_": r"[sr]k_(?:live|test)_\w{16,}+|gsk_\w{40,}+",
    "gh": r"gh[pousr]_\w{30,}+",
    "_pat_": r"github_pat_\w{30,}+",
    "glpat-": r"glpat-[\w-]{20,}+",
    "xox": r"xox[abeprs]-[\w-]{10,}+",
    "xapp-": r"xapp-\d-[\w-]{20,}+",
    "xai-": r"xai-\w{40,}+",
    "AKIA": r"AKIA[A-Z0-9]{16}\b",
    "ASIA": r"ASIA[A-Z0-9]{16}\b",
    "AIza": r"AIza[\w-]{35,}+",
    "ya29.": r"ya29\.[\w-]{20,}+",
    "hf_": r"hf_[A-Za-z0-9]{30,}+",
    "npm_": r"npm_[A-Za-z0-9]{36,}+",
    "pypi-": r"pypi-AgE[\w-]{40,}+",
    "whsec_": r"whsec_\w{24,}+",
    "SG.": r"SG\.[\w-]{22}\.[\w-]{43}",
    "AGE-SECRET": r"AGE-SECRET-KEY-1\w{58}",
    ":AA": r"(?:bot)?\d{8,12}:AA[\w-]{30,}+",
    "eyJ": r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+",
}
_WEBHOOK = r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<value>[\w/-]{20,}+)"

_NAMED = r"""(?ix)
    (?=[pstacemk_])  # lets the engine pass most positions at once
    (?: (?P<password>pass(?:word|wd|phrase)|_pass|_pwd?|(?-i:(?<=[a-z])Pass))
      | (?P<key>(?:api|secret|access|private|auth|account|app|client|encryption|master|signing)[\ _-]?key
              |_token|_secret|(?-i:(?<=[a-z])(?:Token|Secret)))
      | (?<![a-z])(?:pass|pwd|secret|token) | (?-i:_KEY) )
    (?:_(?:\d{1,2}|base|prod|production|staging|dev|test|old|new))?
    (?: (?:\\?["']\]?|\*\*|`)? (?P<sign>[\ \t]{0,8}(?:=>|:=|=(?!=)|:(?!:)))(?:\*\*(?=\ ))?[\ \t]{0,8}
      | (?P<verb>(?:\ (?:for|of|to|on|at)(?:\ [^\s,;:]{1,40}){1,4}?)?(?:\ is|\ was|['’]s|\ to|(?=:))
                 (?:\ (?:now|still|set\ to))?:?)\ {1,4}
      | \ )
    (?: (?P<quote>\\?["']|[`“‘]) (?P<quoted>(?>(?:(?!(?P=quote))(?:\\.|[^\n”’\\])){1,200}))
        (?:(?P=quote)|[”’])
      | ["'`]? (?P<bare>(?>(?:[^\s"'`&;,]++|[&;,](?!(?:\w{1,40}\ )?\w{1,40}=))+)) )  # to the next setting
"""
# In other languages only a value that looks random is taken for the password.
_PASSWORD_WORDS = (
    *("passwort", "kennwort", "wachtwoord", "mot de passe", "contraseña", "senha", "hasło", "lösenord"),
    *("пароль", "密码", "パスワード", "비밀번호"),
)
_FOREIGN_PASSWORD = rf"""(?i)
    (?:{"|".join(map(re.escape, _PASSWORD_WORDS))}) (?:\ [^\W\d]{{1,20}}){{0,4}}? [\ :=：—是为は는]{{1,4}}
    (?P<value>(?=[!-~]{{0,64}}\d)(?=[!-~]{{0,64}}[a-z])[!-~]{{6,}}(?<![.,;)]))
"""
_REFERENCE = r"""(?x) \[masked\] | \$\{.* | \$\(.* | \$[A-Za-z_]+ | \$[A-Z_0-9]+ | %[\w(]\w*[%)]?s? | \{.*
    | <.* | 0?[*x.…•]+ | (?i:your[\w\ -]*|none|null|nil|true|false|undefined)"""
_CODE = r"""(?x) [A-Za-z_][\w.]*[(\[].* | [A-Za-z_]+(?:\??\.[A-Za-z_]+)+
    | (?i:(?=[a-z_]*?(?:pass|token|secret|key))[a-z_]+)"""
_PLAIN = r"[^\W\d_][a-z]*(?:[-/'’][^\W\d_][a-z]*)*|[A-Z]+|\d{1,3}|\W*|(?:https?:/|~|\.)?/.*|\d+-[a-z]+"
_DESCRIPTION = r"""(?ix) \w+(?:ed|ing|ly|ble|ive|less) | string|text|bool|boolean|bytes|here|there|that|this
    | wrong|right|correct|incorrect|valid|invalid|weak|strong|long|short|secure|insecure|safe|unsafe|empty
    | blank|optional|mandatory|unknown|secret|private|same|different|good|fine|okay|easy|hard|simple|complex
    | unset|reset|lost|gone|hidden|forgotten|stolen|written|sent|known|below|above|important|unique
    | elsewhere|necessary|temporary|what|null"""
_CLAUSE_END = re.compile(r"[ \t]*(?:[\r\n#(]|$)|\ (?:and|but|for|if|so)\ ")


def _value(match: re.Match[str]) -> tuple[int, int] | None:
    return None if re.fullmatch(_REFERENCE, match["value"]) else match.span("value")


def _key_body(match: re.Match[str]) -> tuple[int, int] | None:
    return match.span() if re.search(r"[A-Za-z0-9+/]{16}", match[0]) else None


def _header_value(match: re.Match[str]) -> tuple[int, int] | None:
    return (
        None if re.fullmatch(_PLAIN, match["value"]) or re.fullmatch(_CODE, match["value"]) else _value(match)
    )


def _named_value(match: re.Match[str]) -> tuple[int, int] | None:
    """Judge what follows a word like `password`: the looser the phrasing, the more random it must look."""
    if match["quoted"]:
        return match.span("quoted") if _is_quoted_secret(match) else None
    value = match["bare"].rstrip(".,;:)}\\?")
    start = match.start("bare")
    return (start, start + len(value)) if value and _is_bare_secret(match, value) else None


def _is_quoted_secret(match: re.Match[str]) -> bool:
    value = match["quoted"]
    if re.fullmatch(_REFERENCE, value) or value[0] in " ,)":
        return False
    strong, assigned = bool(match["password"] or match["key"]), bool(match["sign"] or match["verb"])
    return (strong and assigned) or ((strong or assigned) and _looks_random(value, 6))


def _is_bare_secret(match: re.Match[str], value: str) -> bool:
    if value.startswith(MASK) or re.fullmatch(_REFERENCE, value) or re.fullmatch(_REFERENCE, match["bare"]):
        return False
    name = match.string[match.start() : match.start("sign")] if match["sign"] else ""
    strong = bool(match["password"] or match["key"])
    if match["sign"] == "=" and match.end("sign") == match.start("bare") and strong and name.isupper():
        return "(" not in value or not re.fullmatch(_CODE, value)  # an environment variable
    if re.fullmatch(_CODE, value) or (match["sign"] == "=" and match.end("sign") < match.start("bare")):
        return False  # source code, or an empty setting with other text after it
    if not (match["sign"] or match["verb"]):
        if match.string.endswith("--", 0, match.start()):
            return not value.startswith("-") and _looks_random(value, 4)
        return strong and _looks_random(value, 7) and any(map(str.isdigit, value))
    if not match["password"]:
        return _looks_random(value, 6 if strong else 8)
    if _looks_random(value, 4):
        return True
    # A plain word is the password when nothing follows it, unless it says something about the password.
    is_last = value != match["bare"] or bool(_CLAUSE_END.match(match.string, match.end()))
    is_named = bool(match["sign"]) or not match["verb"].endswith(" to")
    return (
        is_last and is_named and len(value) >= 4 and value.isalpha() and not re.fullmatch(_DESCRIPTION, value)
    )


def _looks_random(value: str, shortest: int) -> bool:
    value = value.strip("*_!()[]")
    if len(value) < shortest or " " in value:
        return False
    return not re.fullmatch(_PLAIN, value) or value.count("-") >= 3


# A rule runs only on a text that holds one of its hints, which keeps ordinary text fast.
_RULES_BY_HINT = {
    "-----BEGIN": (_PRIVATE_KEY, _key_body),
    "://": (_URL_PASSWORD, _value),
    "hooks": (_WEBHOOK, _value),
    "curl ": (_CURL_USER, _value),
    **{hint: (rf"(?<![\w-])(?P<value>{shape})", _value) for hint, shape in _TOKEN_SHAPES.items()},
}
_RULES_BY_LOWER_CASE_HINTS = (
    (("authorization", "bearer "), (_HEADER, _header_value)),
    (("pass", "pw", "key", "token", "secret"), (_NAMED, _named_value)),
    (_PASSWORD_WORDS, (_FOREIGN_PASSWORD, _value)),
)


def mask(text: str) -> tuple[str, int]:
    """Return the text without its credentials, and how many there were. Masking twice changes nothing."""
    rules = [rule for hint, rule in _RULES_BY_HINT.items() if hint in text]
    lower = text.lower()
    for hints, rule in _RULES_BY_LOWER_CASE_HINTS:
        for hint in hints:
            if hint in lower:
                rules.append(rule)
                break
    total = 0
    for rule in rules:
        text, count = _apply(*rule, text)
        total += count
    return text, total


def _apply(
    pattern: str, secret_span: Callable[[re.Match[str]], tuple[int, int] | None], text: str
) -> tuple[str, int]:
    search = re.compile(pattern, re.VERBOSE).search  # on first use, since most commands need no rule
    kept: list[str] = []
    kept_from = position = 0
    while match := search(text, position):
        if span := secret_span(match):
            kept.append(text[kept_from : span[0]])
            kept_from = position = span[1]
        else:
            # A harmless value may hold the next name. Looking again only at short ones keeps the time linear.
            position = match.start() + 1 if len(match[0]) < 300 else match.end()
    return MASK.join([*kept, text[kept_from:]]), len(kept)
