version: 1
candidate:
  commit: "0123456789012345678901234567890123456789"
  package_sha256: "c1f4587f06516cbb4dfabf721636e3ff0106fdbe84b5f07a555d2380df0cc216"
  engine:
    name: stairs
    version: "1"
result: open
gates:
  blank_profile_boot: pass
  replay_state_hash: pass
  campaign_traversal: pass
  package_contents: pass
  has_moves: pass
  windows_native: pending
  human_visual_acceptance: pending
limits:
  - "There is no sound."
  - "replay_state_hash: walk.jsonl: 1 trace from walk, with the state compared on 8 of 8 steps; other play is not implied"
  - "campaign_traversal: default certified; later maps are not implied"
  - "campaign_traversal: The state hash is assumed to cover the whole state; a sample of repeated states was expanded again to test that, and `lockstep check` tests it further."
  - "campaign_traversal: States were reached by reset and replay: the runtime has no save and restore."
  - "package_contents: looked for whole copies of 1 original file; an altered copy or an excerpt would not be found"
  - "windows_native (pending): it needs Windows itself, and this is Linux"
  - "human_visual_acceptance (pending): no person has signed it"
  - "not in the plan: parser_fixtures, clean_build, save_load_roundtrip, linux_native"
  - "nothing shows that the package was built from the commit"
plan_sha256: "f77b5bb4d4afd5c25baaad303a187798e61540809d58da5e5c73f855149b2a9e"
evidence_folder: manifest.evidence
evidence:
  blank_profile_boot:
    record.json: "2cf6267522ca6ccfc808229f799bcbf138d9a5bf5ffeb4e7081c82380a609aef"
  campaign_traversal:
    record.json: "000a769414553eb9f86d0c25d1a71a34d615729c40336192383ed535101dfcba"
    witnesses-1/win.jsonl: "82604021d44fe2422ef0c73b1564a3282c91be703d61061db348b95947e77726"
  has_moves:
    record.json: "b69fc1c95480db9641917caa2caa443b2e3d96d757710ee865f65cd565e0818e"
  package_contents:
    record.json: "cc7e1f611b8e1cee3b67fd8f34968e20102d3fb412d4508fab9ddf4bc8d1e528"
  replay_state_hash:
    record.json: "dc75abba20a4224016ef81faf941c2f6a154f51fb9ffd6186b62f913ca6b9375"
  windows_native:
    record.json: "c5b9daff2c2f445403bb82f6b1a532f4295c219e83476e19f31ac5d7808705ba"
signatures: {}
