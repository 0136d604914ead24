# Lockstep's own gates; run.sh runs them. The efp cases need Debian's efp and libretro-nestopia.
version: 1
engine: {name: lockstep}
lockstep: bin/lockstep
limits:
  - The package needs the shared libraries of the system that built it.
  - Tactics is our own design. Its traces come from a second implementation by the same authors.
  - The test suite is not a gate, because it runs on a build folder and not on the package.
gates:
  clean_build:
    source: ..
    command: [packaging/package.sh, "{output}"]
    artifact: "*.tar.gz"
    timeout: 2h

  parser_fixtures:
    - command: ["{package}/bin/lockstep", hash, "{file}"]
      valid: fixtures/states/valid
      malformed: fixtures/states/malformed
    - command: ["{package}/bin/lockstep", replay, "{file}"]
      valid: fixtures/traces/valid
      malformed: fixtures/traces/malformed
    - command: ["{package}/bin/lockstep", record, tactics, --scenario, "{file}", --random, 1, -o, t.jsonl]
      valid: "{package}/share/lockstep/games/tactics/maps"
      malformed: fixtures/maps/malformed
    - command: ["{package}/bin/lockstep", claims, check, "{file}"]
      valid:
        - "{package}/share/lockstep/games/efp/claims.yaml"
        - "{package}/share/lockstep/games/tactics/claims.yaml"
      malformed: fixtures/ledgers/malformed

  blank_profile_boot:
    - {runtime: tactics}
    - {runtime: efp}
    - {runtime: hanoi}
    - {runtime: pegs}
    - {runtime: "libretro:{package}/share/lockstep/games/efp/nestopia.json"}

  save_load_roundtrip:
    - {runtime: tactics, scenario: campaign}
    - {runtime: efp, steps: 1000}
    - {runtime: hanoi, scenario: 4x8}
    - {runtime: pegs}

  check:
    - {runtime: tactics}
    - {runtime: efp}
    - {runtime: hanoi}
    - {runtime: pegs}

  replay_state_hash:
    - {runtime: tactics, traces: "{package}/share/lockstep/traces/tactics"}
    - {runtime: efp, traces: "{package}/share/lockstep/traces/efp"}

  campaign_traversal:
    runtime: tactics
    scenario: map01-north-east

  package_contents:
    inventories: [originals.json]
    require: [bin/lockstep, lib/liblockstep.a]
    allow:
      - include/lockstep/**/*.h
      - lib/pkgconfig/*.pc
      - share/pkgconfig/*.pc
      - share/bash-completion/completions/lockstep.bash
      - share/fish/vendor_completions.d/lockstep.fish
      - share/man/man1/lockstep.1
      - share/doc/lockstep/LICENSE
      - share/doc/lockstep/**/*.md
      - share/doc/lockstep/docs/**/*.png
      - share/lockstep/**/*.commands
      - share/lockstep/**/*.json
      - share/lockstep/**/*.jsonl
      - share/lockstep/**/*.jsonl.gz
      - share/lockstep/**/*.md
      - share/lockstep/**/*.py
      - share/lockstep/games/*/claims.yaml
      - share/lockstep/profiles/*/.gitignore
      - share/lockstep/profiles/*/*.s
      - share/lockstep/profiles/*/*.sh
      - share/lockstep/sdk/c/*.h
      - share/lockstep/sdk/lua/*.lua

  linux_native:
    command: ["{package}/bin/lockstep", record, tactics, --random, 100, -o, trace.jsonl]

  windows_native:

  human_visual_acceptance:
    question: Do the HTML reports and the pictures of both games look right in a browser?
