"""The extraction model: any server that speaks OpenAI's chat API."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from anchor.errors import AnchorError
from anchor.openclaw import host_config

HOST = "host"
DAILY_TOKENS = 200_000
LONGEST_ANSWER = 2000
_VARIABLES = {
    "llmUrl": "ANCHOR_LLM_URL",
    "llmModel": "ANCHOR_LLM_MODEL",
    "llmKey": "ANCHOR_LLM_KEY",
    "llmDailyTokens": "ANCHOR_LLM_DAILY_TOKENS",
    "bankMission": "ANCHOR_BANK_MISSION",
}


@dataclass(frozen=True)
class ChatModel:
    url: str
    """Up to /chat/completions, such as http://localhost:11434/v1."""
    name: str
    key: str | None = field(default=None, repr=False)
    daily_tokens: int = DAILY_TOKENS
    """No further request is made once a workspace has spent this many in 24 hours."""
    mission: str | None = None
    """What is worth remembering, in your words."""

    def complete(self, instructions: str, question: str) -> tuple[str, int | None]:
        """The answer, and the tokens that it cost if the server says."""
        try:
            import openai
        except ImportError:
            raise AnchorError("configuration", "Install the extra anchor-memory[llm].") from None

        # Given no key, the library would send OPENAI_API_KEY to whichever server this is.
        client = openai.OpenAI(base_url=self.url, api_key=self.key or "none", timeout=90, max_retries=2)
        try:
            with client:
                reply = client.chat.completions.create(
                    model=self.name,
                    messages=[
                        {"role": "system", "content": instructions},
                        {"role": "user", "content": question},
                    ],
                    max_completion_tokens=LONGEST_ANSWER,
                )
            text = reply.choices[0].message.content or ""
            return text, reply.usage.total_tokens if reply.usage else None
        except openai.APIStatusError as error:  # Its body may quote the messages or the key.
            cause = f"answered with status {error.status_code}"
        except openai.APIError:
            cause = "cannot be reached"
        except ValueError, LookupError, TypeError, AttributeError:
            cause = "sent something other than a chat completion"
        where = urlsplit(self.url).hostname
        raise AnchorError("unavailable", f"The endpoint at {where} {cause}. Check its URL, model and key.")


def configured_model(options: Mapping[str, Any] | None = None) -> ChatModel | None:
    """From the given plugin options, else the environment, else openclaw.json. None means rules alone."""
    if not (options and options.get("llmUrl")) and os.environ.get("ANCHOR_LLM_URL"):
        options = {option: os.environ.get(variable) for option, variable in _VARIABLES.items()}
    url, name, key, cap, mission = map(
        (host_config.plugin_config() if options is None else options).get, _VARIABLES
    )
    if not url or url == HOST:  # the host lends its model to the plugin alone
        return None
    cap = str(DAILY_TOKENS if cap is None else cap)
    if not (url.startswith(("http://", "https://")) and name and cap.isdecimal()):
        raise AnchorError(
            "configuration",
            "The extraction model needs an http(s) URL, a name, and a whole number of daily tokens. "
            "Set llmUrl, llmModel and llmDailyTokens, or ANCHOR_LLM_URL and its kin.",
        )
    return ChatModel(url, name, key, min(int(cap), 2**31 - 1), mission)
