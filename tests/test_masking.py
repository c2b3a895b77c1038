import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchor.masking import mask

FILLER = "a1B2c3D4e5" * 4
KEY_BODY = "\n".join([FILLER] * 3)

# Each text with `{}` where the credential stands, and the credential.
SECRETS = [
    ("use DB_PASS={} for staging", "not-a-real-pw-0000"),
    ("export PGPASSWORD={}", "swordfish"),
    ("export OPENAI_API_KEY='{}'", "two words"),
    ("AWS_SECRET_ACCESS_KEY = {}", FILLER),
    ("STRIPE_KEY={}", FILLER),
    ("API_TOKEN_PROD={}", "abcdef"),
    ('{{"user": "ana", "password": "{}", "port": 5432}}', 'with \\" inside'),
    ('{{"apiKey":"{}"}}', "abc"),
    ('"{{\\"botToken\\": \\"{}\\"}}"', "abc123"),
    ("db:\n  password: {}\n  port: 5432", "swordfish"),
    ("- **Password:** {}", "hunter2"),
    ("- **Wifi password**: `{}`", "open sesame"),
    ("my password is {}", "hunter2"),
    ("Mein Passwort für das WLAN ist {}.", "Geheim123!"),
    ("mot de passe : {}", "Chat9!xy"),
    ("Пароль: {}", "Kot9!xyz"),
    ("密码是{}，别告诉别人", "Abc123!x"),
    ("My password is {}. Keep it safe.", "swordfish"),
    ("my password is {} and my cat is Tom", "swordfish"),
    ("The password for the office NAS is {}, thanks", "Tr0ub4dor&3"),
    ("Password for the NAS: {}", "hunter2"),
    ("I changed my password to {} today", "hunter2"),
    ("the passphrase is “{}”", "correct horse battery staple"),
    ("the passphrase is {}", "correct-horse-battery-staple"),
    ("log in as ana with password {} please", "hunter22"),
    ("Secret: password is {}", "hunter2"),
    ("my api key is {}", FILLER),
    ("tool --password {} --verbose", "hunter2"),
    ("create role ana password '{}';", "hunter2"),
    ("postgresql://ana:{}@db.example.com:5432/app", "p@ss:word"),
    ("redis://:{}@cache", "swordfish"),
    ("https://example.com/feed?token={}&page=2", FILLER),
    ("Server=db;Password={};User Id=ana", "hunter2"),
    ("curl -s -u ana:{} https://example.com", "swordfish"),
    ("Authorization: Bearer {}", "abc123.def"),
    ("-H 'authorization: Basic {}'", "YW5hOnB3MQ=="),
    ("send Bearer {} with it", FILLER),
    ("it is {}.", "sk-" + "proj-" + FILLER),
    ("it is {}.", "ghp" + "_" + FILLER),
    ("it is {}.", "xoxb" + "-1234-" + FILLER),
    ("it is {}.", "AKIA" + "A1" * 8),
    ("it is {}.", "123456789:AA" + FILLER),
    ("it is {} ok", f"eyJ{FILLER}.eyJ{FILLER}.{FILLER}"),
    ("GITHUB_TOKEN={}", "ghp" + "_" + FILLER),
    ("https://hooks.slack.com/services/{}", "T0/B0/" + FILLER),
    ("key:\n{}\ndone", f"-----BEGIN RSA PRIVATE KEY-----\n{KEY_BODY}\n-----END RSA PRIVATE KEY-----"),
    ("{}\nwas cut off", f"-----BEGIN OPENSSH PRIVATE KEY-----\n{KEY_BODY}"),
]

ORDINARY = [
    "gate code 4412",
    "max_tokens=1024",
    "the password is in the vault",
    "The password is wrong.",
    "My password was changed.",
    "Password: ask Bob for it",
    "I gave the password to Maria.",
    "I use the password manager 1Password",
    "The secret is patience.",
    "The secret to good bread is time",
    "The key is under the mat",
    "boarding pass: seat 14A",
    "bypass=enabled, compass: north-east",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "id 8e61f35c-c971-4c2e-a4da-803820daaaf7",
    "canonical_key=car2, primary key: user_id",
    "PWD=/home/ana/project",
    "DB_PASSWORD=${DB_PASSWORD} API_KEY=$API_KEY TOKEN=<your token>",
    "DB_PASSWORD= is left empty",
    "password = request.form['password']",
    "connect(password=password, api_key=settings.api_key)",
    "def log_in(password: str) -> None:",
    "https://example.com:8080/@ana and git@example.com:ana/repo.git",
    "Authorization: Bearer <token>",
    "the bearer of bad news",
    "ask-me-anything-about-the-2024-budget, sk-learn-is-a-library-since-2007",
    f"-----BEGIN PUBLIC KEY-----\n{KEY_BODY}\n-----END PUBLIC KEY-----",
]


@pytest.mark.parametrize(("template", "secret"), SECRETS)
def test_a_credential_goes_and_the_rest_stays(template, secret):
    masked = template.format("[masked]")
    assert mask(template.format(secret)) == (masked, 1)
    assert mask(masked) == (masked, 0)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays_whole(text):
    assert mask(text) == (text, 0)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*SECRETS, *((text, None) for text in ORDINARY)]), max_size=6))
def test_lines_are_masked_alike_in_any_company(lines):
    def joined(replacement):
        return "\n".join(text.format(replacement or secret) if secret else text for text, secret in lines)

    assert mask(joined(None)) == (joined("[masked]"), sum(bool(secret) for _, secret in lines))
    assert mask(joined("[masked]")) == (joined("[masked]"), 0)


def test_a_mask_pushes_no_text_over_its_limit(memory):
    def text(length):
        return "DB_PASS=x7q1 ".ljust(length, "a")

    stored = memory.store(text(100_000), canonical_key=text(256))
    assert stored.masked == 2 and memory.get(stored.id).text.startswith("DB_PASS=* a")
    assert memory.retain("s1", [{"id": "1", "role": "user", "text": text(200_000)}]).stored == 1
