version: 1
candidate:
  commit: r1
  package_sha256: "560444ca7a4a65ae92cfc81f497d7555a3f4467809b4fbb8571f4b56379c313d"
  engine:
    name: counter
    version: "1"
result: failed
gates:
  blank_profile_boot: fail
  save_load_roundtrip: fail
  replay_state_hash: pass
  campaign_traversal: partial
  check: pass
limits:
  - "blank_profile_boot (fail): map01 of exec:python3 {package}/counter_game.py random: two blank starts differ"
  - "save_load_roundtrip (fail): map01 of exec:python3 {package}/counter_game.py forgetful: the save of step 2 goes on differently in a fresh process"
  - "save_load_roundtrip (fail): map01 of exec:python3 {package}/counter_game.py forgetful: the save of step 4 goes on differently in a fresh process"
  - "save_load_roundtrip (fail): map01 of exec:python3 {package}/counter_game.py forgetful: the save of step 6 goes on differently in a fresh process"
  - "save_load_roundtrip: map01 of exec:python3 {package}/counter_game.py: tried 3 saves within 8 steps"
  - "save_load_roundtrip: map01 of exec:python3 {package}/counter_game.py forgetful: tried 3 saves within 8 steps"
  - "replay_state_hash: t.jsonl: 1 trace from counter, with the state compared on 3 of 3 steps; other play is not implied"
  - "replay_state_hash: t.jsonl: not compared: /clock"
  - "campaign_traversal (partial): map01: the search is incomplete (max_depth)"
  - "campaign_traversal: The state hash is assumed to cover the whole state; a sample of repeated states was expanded again to test that, and `lockstep check` tests it further."
  - "campaign_traversal: No win was seen, and the hello has no \"has_goal\"; the game was taken to have none, since it never ends."
  - "not in the plan: parser_fixtures, clean_build, package_contents, linux_native, windows_native"
  - "the plan has no human gate, so no person has judged this candidate"
  - "nothing shows that the package was built from the commit"
plan_sha256: "bfd2252f757504965a384d26369d1a981227ebb3f1697f8ebe1a65937e372608"
evidence_folder: manifest.evidence
evidence:
  blank_profile_boot:
    record.json: "aca6c69506d0ef5b75e65b88dbb442c38384c3829a21bc251e8fd7752eac17e8"
  campaign_traversal:
    record.json: "147136e77d66ed2078c80cd807fd88a7f3b477d157d12f4e0495de742c945ad2"
  check:
    record.json: "a01d13008b174aa7e8d5d48f221dcf78f6d9d0d8478a8a19eb8dd06491b1ff1f"
  replay_state_hash:
    record.json: "949e1c3892dc14267c3f86d11b0f5e8bacc64d90d42c3714c85f4b1e65db7dd1"
  save_load_roundtrip:
    record.json: "9aef39f228a4b51849f981b65878267bf55ad07c95581a466fa6cd0843d6263e"
signatures: {}
