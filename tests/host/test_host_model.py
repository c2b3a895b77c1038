import json

from anchor.openclaw.options import Options
from tests.host.host import eventually

HOME = {"n": 1, "quote": "woon in Gent", "content": "Woont in Gent", "type": "identity", "key": "home"}


def test_the_hosts_own_model_derives_memories(host, database_url):
    chat = host.model.answer

    def answer(path, body):
        kind, text = chat(path, body)
        if "Keep track of addresses." in json.dumps(body):
            text = text.replace('"Noted."', json.dumps(json.dumps({"memories": [HOME]})))
        return kind, text

    host.model.answer = answer
    host.add_anchor(databaseUrl=database_url, llmUrl="host", bankMission="Keep track of addresses.")
    host.start()
    host.say("Ik woon in Gent")
    with Options.parse({"databaseUrl": database_url}).connect(host.workspace) as memory:
        [quote] = eventually(lambda: memory.evidence("home"), 60)
        assert (memory.get("home").text, quote.extractor) == ("Woont in Gent", "model")
        assert memory.status().counts["sessions"] == 2  # the request to the model is no turn
