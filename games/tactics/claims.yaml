# Tactics is our own design. It has no original, so no claim here is evidence of one.
version: 1
model: tactics
claims:
  - id: ticks_per_beat
    class: design
    statement: A beat lasts four ticks.
    constant: ticks_per_beat
    value: 4
  - id: max_hit_points
    class: design
    statement: Nobody has more than three hit points.
    constant: max_hit_points
    value: 3
  - id: max_ammo
    class: design
    statement: At most seven rounds can be carried.
    constant: max_ammo
    value: 7
  - id: projectile_range
    class: design
    statement: A projectile flies at most six tiles.
    constant: projectile_range
    value: 6
  - id: projectile_records
    class: design
    statement: At most three projectiles are in flight at once.
    constant: projectile_records
    value: 3
  - id: generator
    class: design
    statement: Chance comes from the generator x = (5x + 3) mod 16.
    constant: generator
    value: [5, 3, 16]
  - id: twin
    class: design
    statement: >-
      The reference runtime, twin.py, shares its authors with the model. Their agreement shows that
      two readings of docs/tactics.md coincide, and nothing about any other game.
