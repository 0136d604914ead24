version: 1
engine: {name: stairs, version: "1"}
commit: "0123456789012345678901234567890123456789"
limits: [There is no sound.]
gates:
  blank_profile_boot: {runtime: "exec:{package}/walk.py"}
  replay_state_hash: {runtime: "exec:{package}/walk.py", traces: walk.jsonl}
  campaign_traversal: {runtime: "exec:{package}/walk.py"}
  package_contents: {allow: [walk.py], inventories: [vault]}
  has_moves: {command: "grep -q north {package}/walk.py"}
  windows_native:
  human_visual_acceptance: {question: "Does it look right?"}
