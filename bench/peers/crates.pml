/* bench/plugin/crates.c for SPIN. The porter is local, so that -DCOLLAPSE stores each map once. */
#ifndef SIDE
#define SIDE 6
#endif
#ifndef CRATES
#define CRATES 4
#endif
#define WIDTH 32
#define FLOOR 1
#define CRATE 2

byte map[WIDTH * WIDTH];

inline go(step) {
  d_step {
    map[at + step] == FLOOR || (map[at + step] == CRATE && map[at + 2 * step] == FLOOR) ->
    at = at + step;
    if
    :: map[at] == CRATE -> map[at + step] = CRATE; map[at] = FLOOR
    :: else -> skip
    fi
  }
}

/* The state before the map is drawn is one more than the game has. */
active proctype porter() {
  short at;
  d_step {
    for (at : 0 .. SIDE * SIDE - 1) { map[(1 + at / SIDE) * WIDTH + 1 + at % SIDE] = FLOOR }
    for (at : 0 .. CRATES - 1) { map[(2 + at / 2) * WIDTH + 2 + at / 2 + at % 2] = CRATE }
    at = WIDTH + 1
  }
  do
  :: go((-1))
  :: go(1)
  :: go((-WIDTH))
  :: go(WIDTH)
  od
}
