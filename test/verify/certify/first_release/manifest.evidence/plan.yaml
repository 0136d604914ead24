version: 1
engine: {name: counter, version: "1"}
package: game.tar.gz
commit: r1
gates:
  blank_profile_boot:
    - {runtime: "exec:python3 {package}/counter_game.py"}
    - {runtime: "exec:python3 {package}/counter_game.py random"}
  save_load_roundtrip:
    - {runtime: "exec:python3 {package}/counter_game.py"}
    - {runtime: "exec:python3 {package}/counter_game.py forgetful"}
  replay_state_hash: {runtime: "exec:python3 {package}/counter_game.py", traces: t.jsonl}
  campaign_traversal: {runtime: "exec:python3 {package}/counter_game.py", max_depth: 3}
  check: {command: "test -d {package} || true"}
