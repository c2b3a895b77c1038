-- English forms that a suffix stripper cannot reach: one asks "what did I buy?" about "I bought".
create or replace function anchor._irregular_stem(word text) returns text
language sql immutable parallel safe as $$
  select '{
    "ate": "eat", "eaten": "eat", "became": "becom", "began": "begin", "begun": "begin", "bought": "buy",
    "broke": "break", "broken": "break", "brought": "bring", "built": "build", "came": "come",
    "caught": "catch", "children": "child", "chose": "choos", "chosen": "choos", "drank": "drink",
    "drawn": "draw", "drew": "draw", "driven": "drive", "drove": "drive", "fed": "feed", "feet": "foot",
    "felt": "feel", "flew": "fli", "flown": "fli", "forgot": "forget", "forgotten": "forget",
    "fought": "fight", "found": "find", "gave": "give", "given": "give", "goes": "go", "gone": "go",
    "got": "get", "gotten": "get", "grew": "grow", "grown": "grow", "heard": "hear", "held": "hold",
    "hid": "hide", "hidden": "hide", "kept": "keep", "knew": "know", "known": "know", "lent": "lend",
    "lost": "lose", "made": "make", "meant": "mean", "men": "man", "met": "meet", "mice": "mous",
    "paid": "pay", "ran": "run", "ridden": "ride", "rode": "ride", "said": "say", "sang": "sing",
    "saw": "see", "seen": "see", "sent": "send", "slept": "sleep", "sold": "sell", "spent": "spend",
    "spoke": "speak", "spoken": "speak", "stole": "steal", "stolen": "steal", "swam": "swim",
    "taken": "take", "taught": "teach", "teeth": "tooth", "thought": "think", "threw": "throw",
    "told": "tell", "took": "take", "went": "go", "woke": "wake", "women": "woman", "won": "win",
    "wore": "wear", "worn": "wear", "written": "write", "wrote": "write"
  }'::jsonb ->> word
$$;
