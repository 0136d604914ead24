-- Escape from Pong in FCEUX, with the values of nestopia.json. docs/lua.md says how to run it.

local folder = debug.getinfo(1, "S").source:match("^@(.*[/\\])") or ""
package.path = folder .. "../../sdk/lua/?.lua;" .. package.path

local byte, word = memory.readbyte, memory.readwordsigned
local LEVELS = {
  [0x8385] = 1, [0x8398] = 2, [0x839C] = 3, [0x83A0] = 4, [0x83A7] = 5, [0x83AB] = 6, [0x83BB] = 7,
  [0x83BF] = 8, [0x83C3] = 9, [0x83CA] = 10, [0x83D1] = 11, [0x83D5] = 12, [0x83D9] = 13,
}

require("lockstep_fceux").run({
  game = "efp",
  tick = "polled",
  values = function()
    return {
      ball = {x = word(0x15), y = word(0x17), vx = word(0x19), vy = word(0x1B)},
      gravity = memory.readbytesigned(0x1D),
      paddle = {x = byte(0x1E), y = byte(0x1F), touching = byte(0x21) ~= 0},
      lap = byte(0x20),
      last_cell = {column = byte(0x22), row = math.floor(byte(0x23) / 16)},
      level = LEVELS[memory.readword(0x31)] or 0,
    }
  end,
  reached = function(values)
    local lap, level = values.lap, values.level - 1
    if level == 0 then lap, level = lap - 1, 13 end
    return {lap >= 1 and lap <= 3 and string.format("lap%d-level%02d", lap, level) or nil}
  end,
})
