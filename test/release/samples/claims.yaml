version: 1
claims:
  - {id: speed, class: source, statement: The speed., source_path: table.bin, offset: 0, value: 4,
     source_hash: 38b8bc5c86db41a80615b2f4694fc754cccffb95e8933d5b376021feab83cea3}
  - {id: stride, class: derived, statement: Two ticks., from: [speed], formula: speed * 2, value: 8}
  - {id: goal, class: observed, statement: The goal is in the east., source_path: walk.jsonl,
     source_hash: 6c89a3c4a792c9287f2ceae8647b67b697b54043d52e498cc317c0ef0add078b,
     scenario: default, tick: 8, field: /x, value: 4}
  - {id: music, class: source, statement: The tune., blocked: The disk is unreadable.}
  - {id: colour, class: design, statement: The walker is green.}
