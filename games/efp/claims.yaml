# How each rule of Escape from Pong is known. An offset is in the iNES file: the CPU address, less
# 0x8000, plus 16. The cited traces were recorded from efp.nes on Nestopia with nestopia.json.
version: 1
model: efp
claims:
  # Space
  - id: start_y_pixels
    class: source
    statement: The first level's script starts the ball this many pixels from the top.
    source_path: efp.nes
    source_hash: &rom 20567889a92934710f535ad9e92c5c42637202fce423c29c2e92e49defbc64f5
    offset: 0x396
    value: 96
  - id: start_y_units
    class: observed
    statement: The ball's vertical position in RAM when play begins.
    source_path: claims.jsonl
    source_hash: &trace efb3d1ac59f933778bce3b0acda29cf7cb09ee4d7fa706346da6aae98b091b4e
    scenario: power-on
    tick: 0
    field: /ball/y
    value: 12288
  - id: units_per_pixel
    class: derived
    statement: A position counts this many units to the pixel.
    from: [start_y_units, start_y_pixels]
    formula: start_y_units / start_y_pixels
    constant: units_per_pixel
    value: 128
  - id: row_mask
    class: source
    statement: The wall grid's row is the ball's pixel row under this mask.
    source_path: efp.nes
    source_hash: *rom
    offset: 0x233
    value: 0xF0
  - id: cell_pixels
    class: derived
    statement: A cell of the wall grid is this many pixels high.
    from: [row_mask]
    formula: 256 - row_mask
    constant: cell_pixels
    value: 16
  - id: exit_bytes
    class: source
    statement: The ball has escaped once the high byte of x or of y reaches these.
    source_path: efp.nes
    source_hash: *rom
    offset: [0x3FB, 0x3FD]
    value: [0x7C, 0x74]

  # Thrust
  - id: thrust
    class: source
    statement: What Up, Left, A or Select adds to a velocity; then Down, Right, B or Start.
    source_path: efp.nes
    source_hash: *rom
    offset: 0x3F7
    type: s16le
    value: [10, -10]
  - id: reversed_thrust
    class: source
    statement: The second ROM swaps the two.
    source_path: efpbw.nes
    source_hash: 6ee51862126ac0099bbeab7915ca09629c6f19dc0dace2fc7589c86dbcfe60df
    offset: 0x3F7
    type: s16le
    value: [-10, 10]
  - id: two_buttons_add_up
    class: measured
    statement: Up and A together push twice as hard as one button.
    procedure: Hold both on the first level, which has no gravity, and compare successive ticks.
    units: units a tick, each tick
    source_path: claims.jsonl
    source_hash: *trace
    scenario: power-on
    ticks: [3, 5]
    field: /ball/vy
    value: 20
  - id: speed_limit_byte
    class: source
    statement: A push is dropped if the velocity's high byte would reach this.
    source_path: efp.nes
    source_hash: *rom
    offset: 0x20A
    value: 4
  - id: reverse_speed_limit_byte
    class: source
    statement: A push is also dropped if the high byte would fall below this.
    source_path: efp.nes
    source_hash: *rom
    offset: 0x20E
    type: s8
    value: -4
  - id: speed_limit
    class: derived
    statement: Thrust cannot take a velocity to this many units a tick, or below its negative.
    from: [speed_limit_byte, reverse_speed_limit_byte]
    formula: (speed_limit_byte - reverse_speed_limit_byte) * 256 / 2
    constant: speed_limit
    value: 1024

  # Walls
  - id: wall_probe_byte
    class: source
    statement: This is added to the high byte of y, and then of x, to find the ball's cell.
    source_path: efp.nes
    source_hash: *rom
    offset: [0x230, 0x23B]
    value: [2, 2]
  - id: wall_probe_pixels
    class: derived
    statement: The point that meets walls is this far from the ball's corner.
    from: [wall_probe_byte, units_per_pixel]
    formula: wall_probe_byte[0] * 256 / units_per_pixel
    constant: wall_probe_pixels
    value: 4
  - id: red_wall
    class: source
    statement: A cell that holds this number restarts the level.
    source_path: efp.nes
    source_hash: *rom
    offset: 0x24B
    value: 3

  # The paddle
  - id: paddle_probe_pixels
    class: source
    statement: The point that meets the paddle is this far from the ball's corner.
    source_path: efp.nes
    source_hash: *rom
    offset: 0x309
    constant: paddle_probe_pixels
    value: 5
  - id: paddle_box
    class: source
    statement: The width and height, in pixels, within which the paddle touches that point.
    source_path: efp.nes
    source_hash: *rom
    offset: 0x402
    value: [12, 33]
  - id: paddle_rest_from
    class: source
    statement: The paddle rises while the ball is less than this far below its top.
    source_path: efp.nes
    source_hash: *rom
    offset: 0x2D1
    constant: paddle_rest_from
    value: 7
  - id: paddle_rest_to
    class: source
    statement: The paddle sinks while the ball is at least this far below its top.
    source_path: efp.nes
    source_hash: *rom
    offset: 0x2D5
    constant: paddle_rest_to
    value: 16
  - id: paddle_speed
    class: measured
    statement: The paddle's speed on the first lap.
    procedure: Keep the ball below the paddle on the first level, and compare successive ticks.
    units: pixels a tick
    source_path: claims.jsonl
    source_hash: *trace
    scenario: power-on
    ticks: [0, 7]
    field: /paddle/y
    value: 1

  # Levels
  - id: last_script_end
    class: source
    statement: The last level's script ends with the flag that begins a new lap.
    source_path: efp.nes
    source_hash: *rom
    offset: 0x3F2
    value: 0x40
  - id: levels
    class: observed
    statement: The level that is being played just before the second lap begins.
    source_path: claims-lap.jsonl
    source_hash: &lap 2c4b664b37401ff5e41b883542e810498cd74fe2ada3392ac72660bb20a21ff0
    scenario: power-on
    tick: 708
    field: /level
    constant: levels
    value: 13
  - id: second_lap
    class: observed
    statement: Leaving that level begins the second lap.
    source_path: claims-lap.jsonl
    source_hash: *lap
    scenario: power-on
    tick: 720
    field: /lap
    value: 2
  - id: second_lap_paddle_speed
    class: measured
    statement: The paddle's speed on the second lap.
    procedure: Win the first lap, and compare two ticks on which the ball is below the paddle.
    units: pixels a tick
    source_path: claims-lap.jsonl
    source_hash: *lap
    scenario: power-on
    ticks: [720, 721]
    field: /paddle/y
    value: 2
  - id: paddle_speed_is_the_lap
    class: inferred
    statement: On every lap the paddle moves as many pixels a tick as the lap's number.
    from: [paddle_speed, second_lap_paddle_speed]
    confidence: high
  - id: pause_frames
    class: source
    statement: Each start of a level waits this many video frames, after it is drawn.
    source_path: efp.nes
    source_hash: *rom
    offset: 0xE1
    value: 64

  # Where the model departs from the original, or goes beyond what was seen
  - id: no_pause
    class: design
    statement: The model has no pause before a level. A tick is one run of the play routine.
    from: [pause_frames]
  - id: campaign_laps
    class: design
    statement: The game never ends. The model names stages for its first three laps.
  - id: opposite_directions
    class: compatibility
    statement: The model takes two opposite directions for neither, though the program reads both.
    reason: Nestopia drops such a pair before the game sees it, so nothing else can be compared.
  - id: real_console
    class: hypothesis
    statement: The game plays on a real NES as it does on Nestopia.
    test: Export a trace as a movie, play it on a console with a replay device, and compare.
