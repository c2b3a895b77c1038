"""From the host's facts to a caller. The facts are shaped as OpenClaw 2026.9.6 gives them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchor.openclaw.bridge.callers import Callers, Facts
from anchor.openclaw.owners import Owners, group_of
from anchor.openclaw.setup.settings import others_may_write

MAIN, ROOM = "agent:main:main", "agent:main:telegram:group:-7"
JOB = {"sessionKey": "agent:main:cron:1:run:2", "trigger": "cron", "fromScheduler": True}
TWO_PEOPLE = {
    "commands": {"ownerAllowFrom": ["telegram:111"]},
    "channels": {"telegram": {"allowFrom": [111, "tg:222"]}},
}
OWNER = {"sessionKey": MAIN, "channel": "telegram", "senderId": "111", "chatId": "111"}
GUEST = {"sessionKey": MAIN, "channel": "telegram", "senderId": "222", "chatId": "222"}
SUBAGENT = {"sessionKey": "agent:main:subagent:1", "channel": "telegram", "chatId": "111"}
NOBODY = {"owner": False}


def caller(facts, config=TWO_PEOPLE):
    return Callers(config).of(Facts.model_validate(facts))


def prompt(sender):
    recorded = {"senderId": sender, "senderIsOwner": sender == "111", "transport": {"channel": "telegram"}}
    return {"role": "user", "content": "Hello", "__openclaw": recorded}


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({}, {"owner": True}),
        ({"sessionKey": MAIN}, {"owner": True}),
        ({"sessionKey": MAIN, "channel": "webchat", "senderIsOwner": True}, {"owner": True}),
        ({"sessionKey": MAIN, "channel": "webchat", "senderIsOwner": False}, NOBODY),
        ({"sessionKey": MAIN, "channel": "telegram", "chatId": "111"}, NOBODY),
        (OWNER, {"owner": True, "sender": "telegram:111"}),
        (GUEST, {"owner": False, "sender": "telegram:222"}),
        (OWNER | {"channel": "discord"}, {"owner": False, "sender": "discord:111"}),
        (
            OWNER | {"sessionKey": ROOM},
            {"owner": True, "sender": "telegram:111", "group": "telegram:group:-7"},
        ),
        ({"sessionKey": ROOM, "channel": "webchat"}, {"owner": True, "group": "telegram:group:-7"}),
        (
            {"sessionKey": "agent:main:telegram:direct:222", "channel": "webchat", "senderIsOwner": True},
            {"owner": False, "sender": "telegram:222"},
        ),
        ({"sessionKey": "agent:main:dashboard:incognito-1"}, {"owner": True, "incognito": True}),
        ({"sessionKey": MAIN, "trigger": "heartbeat"}, {"owner": True}),
        (
            {"sessionKey": MAIN, "trigger": "heartbeat", "channel": "telegram", "chatId": "222"}
            | {"senderIsOwner": True},
            {"owner": False, "sender": "telegram:222"},
        ),
        ({"sessionKey": "agent:main:cron:1:run:2", "trigger": "cron", "senderIsOwner": True}, NOBODY),
        (JOB, {"owner": True}),
        (JOB | {"channel": "telegram", "chatId": "111"}, {"owner": True, "sender": "telegram:111"}),
        (JOB | {"channel": "telegram", "chatId": "-7"}, {"owner": False, "sender": "telegram:-7"}),
        (JOB | {"channel": "telegram", "chatId": "111", "fromScheduler": False}, NOBODY),
        (SUBAGENT, NOBODY),
        (SUBAGENT | {"parent": OWNER}, {"owner": True, "sender": "telegram:111"}),
        ({"sessionKey": f"{MAIN}:active-memory:0a"}, NOBODY),
        ({"sessionKey": MAIN, "inputProvenance": {"kind": "inter_session"}}, NOBODY),
        ({"anonymous": True}, NOBODY),
    ],
)
def test_who_is_calling(facts, expected):
    assert caller(facts) == expected


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.sampled_from([GUEST, GUEST | {"sessionKey": ROOM}, OWNER | {"sessionKey": ROOM}]),
    st.lists(
        st.fixed_dictionaries(
            {"sessionKey": st.sampled_from([SUBAGENT["sessionKey"], f"{MAIN}:active-memory:0a", MAIN])},
            optional={
                "senderIsOwner": st.booleans(),
                "channel": st.sampled_from(["webchat", "telegram"]),
                "chatId": st.just("111"),
                "trigger": st.sampled_from(["user", "heartbeat", "manual"]),
            },
        ),
        max_size=3,
    ),
)
def test_no_chain_of_sub_runs_changes_the_audience(person, runs):
    facts = person
    for run in runs:
        facts = run | {"parent": facts}
    assert caller(facts) == caller(person)


@pytest.mark.parametrize(
    ("key", "senders", "expected"),
    [
        (MAIN, ["111"], (True, "telegram:111", None)),
        (MAIN, ["222", "222"], (False, "telegram:222", None)),
        (ROOM, ["111"], (False, "unknown:sender", "telegram:group:-7")),
        (MAIN, ["111", "222"], (False, "unknown:sender", "unknown:conversation")),
        (None, ["111"], (False, "unknown:sender", "unknown:conversation")),
    ],
)
def test_a_flush_has_the_audience_of_what_it_sums_up(key, senders, expected):
    flush = {"sessionKey": key, "prompts": [prompt(sender) for sender in senders]}
    found = caller({"sessionKey": "agent:main:internal-session-effects:1", "flush": flush})
    assert (found["owner"], found.get("sender"), found.get("group")) == expected


def test_a_room_routed_into_the_main_session_is_still_a_group():
    config = TWO_PEOPLE | {"bindings": [{"session": {"groupScope": "main"}}]}
    assert caller(OWNER | {"chatId": "-7"}, config)["group"] == "telegram:group:-7"
    assert "group" not in caller(OWNER, config)


@pytest.mark.parametrize(
    ("tools", "facts", "expected"),
    [
        ({}, {}, {}),
        ({}, {"sandboxed": True}, {"visibleSessions": [MAIN]}),
        ({"sessions": {"visibility": "self"}}, {}, {"visibleSessions": [MAIN]}),
        ({"sessions": {"visibility": "tree"}}, {}, {"onlyAgent": True}),
        ({"sessions": {"visibility": "tree"}}, {"sessionKey": ROOM}, {"visibleSessions": [ROOM]}),
        ({"sessions": {"visibility": "agent"}}, {}, {"onlyAgent": True}),
        ({"agentToAgent": {"enabled": False}}, {}, {"onlyAgent": True}),
    ],
)
def test_session_visibility(tools, facts, expected):
    found = caller({"agentId": "main", "sessionKey": MAIN} | facts, {"tools": tools})
    assert {key: found[key] for key in found.keys() & {"visibleSessions", "onlyAgent"}} == expected


def test_the_only_person_on_each_channel_is_the_owner():
    channels = {
        "telegram": {"allowFrom": [111]},
        "whatsapp": {"accounts": {"home": {"allowFrom": ["+15550100"]}}},
        "discord": {"allowFrom": ["1", "2"]},
        "slack": {"allowFrom": ["*", "U1"]},
    }
    owners = Owners.from_config({"channels": channels})
    assert owners.includes("telegram", "111")
    assert owners.includes("whatsapp", "15550100@s.whatsapp.net")
    assert not owners.includes("discord", "1")
    assert not owners.includes("slack", "U1")
    named = Owners.from_config({"channels": channels, "commands": {"ownerAllowFrom": ["discord:2"]}})
    assert named.includes("discord", "2")
    assert not named.includes("telegram", "111")


@pytest.mark.parametrize(
    ("channel", "expected"),
    [
        ({"dmPolicy": "allowlist", "allowFrom": [111]}, False),
        ({"dmPolicy": "disabled"}, False),
        ({"dmPolicy": "allowlist", "allowFrom": [111, "tg:222"]}, True),
        ({"allowFrom": [111]}, True),
        ({"dmPolicy": "allowlist", "allowFrom": [111], "accounts": {"shop": {"dmPolicy": "pairing"}}}, True),
    ],
)
def test_whether_others_may_come_to_share_the_live_conversation(channel, expected):
    assert others_may_write(TWO_PEOPLE | {"channels": {"telegram": channel}}) is expected


@pytest.mark.parametrize(
    ("key", "group"),
    [
        (f"{ROOM}:topic:3", "telegram:group:-7"),
        ("agent:main:slack:channel:c1:thread:17.1", "slack:channel:c1"),
        ("agent:main:matrix:channel:!room:example.org", "matrix:channel:!room:example.org"),
        ("agent:main:telegram:direct:111", None),
        (MAIN, None),
    ],
)
def test_group_of(key, group):
    assert group_of(key) == group
