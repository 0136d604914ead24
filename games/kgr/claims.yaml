# How each constant of KGoldrunner is known. An offset is in Debian 12's program for amd64, where it is
# also the address from the start of the loaded program.
version: 1
model: kgr
profile: original.json
claims:
  # Time. A row has the columns of the table in docs/kgr-rules.md.
  - id: traditional_times_0
    class: source
    statement: The times under Traditional rules with no enemy.
    source_path: kgoldrunner
    source_hash: &program 82c4140e738865f562a45a1b8819d6f9ec17a09b7bdd0a36c9edcc3d38beed91
    offset: 0x60DB0
    type: s32le
    constant: traditional_times_0
    value: [40, 58, 78, 88, 340, 23]
  - id: traditional_times_1
    class: source
    statement: The times under Traditional rules with 1 enemy.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x60DC8
    type: s32le
    constant: traditional_times_1
    value: [50, 68, 78, 88, 340, 32]
  - id: traditional_times_2
    class: source
    statement: The times under Traditional rules with 2 enemies.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x60DE0
    type: s32le
    constant: traditional_times_2
    value: [57, 67, 114, 128, 540, 37]
  - id: traditional_times_3
    class: source
    statement: The times under Traditional rules with 3 enemies.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x60DF8
    type: s32le
    constant: traditional_times_3
    value: [60, 70, 134, 136, 660, 40]
  - id: traditional_times_4
    class: source
    statement: The times under Traditional rules with 4 enemies.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x60E10
    type: s32le
    constant: traditional_times_4
    value: [63, 76, 165, 150, 800, 46]
  - id: traditional_times_5
    class: source
    statement: The times under Traditional rules with 5 enemies or more.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x60E28
    type: s32le
    constant: traditional_times_5
    value: [70, 80, 189, 165, 920, 51]
  - id: kgoldrunner_times
    class: source
    statement: The times under the KGoldrunner rules.
    source_path: kgoldrunner
    source_hash: *program
    offset: [0x60E40, 0x60E44, 0x60E48, 0x60E4C, 0x60DA0, 0x60DA4]
    type: s32le
    constant: kgoldrunner_times
    value: [45, 50, 55, 100, 1000, 40]
  - id: points_per_cell
    class: source
    statement: A cell is this many points wide and high, under each rule set.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x60D94
    type: s32le
    constant: points_per_cell
    value: 4
  - id: hero_start_timer
    class: source
    statement: The hero's timer at the start.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x4C720
    type: s32le
    constant: hero_start_timer
    value: 20
  - id: enemy_start_timer
    class: source
    statement: An enemy's timer at the start.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x4D2CA
    type: s32le
    constant: enemy_start_timer
    value: 70

  # Holes
  - id: hole_cycle_time
    class: source
    statement: A cycle of a hole takes this long.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x468F9
    type: s32le
    constant: hole_cycle_time
    value: 200
  - id: opening_and_closing_cycles
    class: source
    statement: A hole opens for this many cycles, and closes for that many.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x60958
    type: s32le
    value: [5, 4]
  - id: extra_hole_cycles
    class: derived
    statement: A new hole has this many cycles more than its table gives. Its first is already running.
    from: [opening_and_closing_cycles]
    formula: opening_and_closing_cycles[0] + opening_and_closing_cycles[1] - 1
    constant: extra_hole_cycles
    value: 8
  - id: closed_cycles
    class: source
    statement: A hole is a brick again with this many cycles left.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x5D930
    type: s32le
    constant: closed_cycles
    value: 2

  # Gold and score
  - id: gold_score
    class: source
    statement: The points for taking gold.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x4E74C
    type: s32le
    constant: gold_score
    value: 250
  - id: enemy_score
    class: source
    statement: The points for trapping an enemy.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x4F192
    type: s32le
    constant: enemy_score
    value: 75
  - id: crushed_enemy_score
    class: source
    statement: The points for crushing an enemy, which are the same.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x4EF6D
    type: s32le
    constant: enemy_score
    value: 75
  - id: gold_draw_range
    class: source
    statement: A draw for gold is below this.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x4D475
    type: s32le
    constant: gold_draw_range
    value: 100
  - id: gold_is_kept_up_to
    class: source
    statement: An enemy leaves gold lying, and keeps its own, on draws up to these.
    source_path: kgoldrunner
    source_hash: *program
    offset: [0x4D4FA, 0x4D490]
    value: [79, 92]
  - id: take_gold_from
    class: derived
    statement: An enemy takes gold on this draw or a higher one.
    from: [gold_is_kept_up_to]
    formula: gold_is_kept_up_to[0] + 1
    constant: take_gold_from
    value: 80
  - id: drop_gold_from
    class: derived
    statement: An enemy drops gold on this draw or a higher one.
    from: [gold_is_kept_up_to]
    formula: gold_is_kept_up_to[1] + 1
    constant: drop_gold_from
    value: 93

  # Rebirth
  - id: rebirth_timer
    class: source
    statement: A reborn enemy's timer.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x4DDEA
    type: s32le
    constant: rebirth_timer
    value: 20
  - id: rebirth_row
    class: source
    statement: Under Traditional rules an enemy is reborn in this row.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x60D90
    type: s32le
    constant: rebirth_row
    value: 2
  - id: rebirth_tries
    class: source
    statement: This many columns of that row are tried.
    source_path: kgoldrunner
    source_hash: *program
    offset: 0x4772E
    type: s32le
    constant: rebirth_tries
    value: 3

  # Where the model departs from the original
  - id: free_play_draws
    class: design
    statement: In free play a draw is MSVC's rand() modulo the range, in the model and in the profile alike.
  - id: carried_at_the_start
    class: compatibility
    statement: Nobody carries the hero before he has first looked.
    reason: The original leaves that pointer uninitialised, and a dig in the air on the first tick reads it.
  - id: draws_past_the_end
    class: compatibility
    statement: Every draw past the end of a recording's list is 255, and a shuffle skips a draw beyond 27.
    reason: The original gives 255 for its closing zeros, and then reads and writes outside its arrays.
