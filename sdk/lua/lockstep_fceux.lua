-- Records the game that FCEUX runs as a Lockstep trace, or lets Lockstep play it.
--
-- Copy it and lockstep_runtime.lua beside your script. It is part of Lockstep, under the MIT
-- licence; docs/lua.md is its manual.

local lockstep = require("lockstep_runtime")

local fceux = {}

local BUTTONS = {"a", "b", "select", "start", "up", "down", "left", "right"}
local FM2_LETTERS = {
  R = "right", L = "left", D = "down", U = "up", T = "start", S = "select", B = "B", A = "A",
}
local OWN_KEYS = {tick = true, pads = true, max_lag = true, ram = true}

-- Calls `visit` with each button's pad, FCEUX's name for it, and Lockstep's.
local function each_button(pads, visit)
  for pad = 1, pads do
    for _, name in ipairs(BUTTONS) do
      local prefix = pad == 1 and "" or "p" .. pad .. "_"
      visit(pad, #name == 1 and name:upper() or name, prefix .. name)
    end
  end
end

local function held_buttons(pads)
  local names = {}
  each_button(pads, function(pad, own, name)
    names[#names + 1] = joypad.get(pad)[own] and name or nil
  end)
  return names
end

local function hold_buttons(pads, names)
  local is_held, states = {}, {}
  for _, name in ipairs(names) do is_held[name] = true end
  each_button(pads, function(pad, own, name)
    states[pad] = states[pad] or {}
    states[pad][own] = is_held[name] == true
  end)
  for pad = 1, pads do joypad.set(pad, states[pad]) end
end

-- Gives a function that runs one frame, and says whether it was a tick.
local function frame_runner(rule)
  local was_tick
  if rule == nil then
    was_tick = function() return true end
  elseif rule == "polled" then
    was_tick = function() return not emu.lagged() end
  elseif type(rule) == "function" then
    was_tick = rule
  elseif type(rule) == "table" and (rule.overwrites or rule.executes) then
    local happened = false
    local register = rule.overwrites and memory.registerwrite or memory.registerexec
    register(rule.overwrites or rule.executes, function() happened = true end)
    return function()
      happened = false
      emu.frameadvance()
      return happened
    end
  else
    error('tick must be "polled", {overwrites=ADDRESS}, {executes=ADDRESS} or a function', 0)
  end
  return function()
    emu.frameadvance()
    return was_tick()
  end
end

-- os.exit would crash FCEUX, whose other threads still run.
local function quit()
  emu.exit()
  while true do emu.frameadvance() end
end

local function saved()
  local state = savestate.object()
  savestate.save(state)
  return state
end

local function power_on(options)
  if emu.framecount() > 0 then
    if movie.active() then movie.playbeginning() else emu.poweron() end
  end
  -- A script that starts with the emulator first yields before the first frame, not after it.
  local state, frame = saved(), emu.framecount()
  emu.frameadvance()
  if emu.framecount() ~= frame then savestate.load(state) end
  for address = 0, options.ram and 0x7FF or -1 do memory.writebyte(address, options.ram) end
end

-- Gives functions that begin an FM2 movie and add a frame to it, for `lockstep movie export`. It is
-- written as it grows, so it is whole whenever Lockstep has a reply.
local function movie_writer(path, options)
  local ram = ({[0x00FF] = 0, [0xFFFF] = 1, [0] = 2})[256 * memory.readbyte(0) + memory.readbyte(4)]
  if not path or not ram then return function() end, function() end end
  local header = table.concat({
    "version 3", "emuVersion 22020", "palFlag 0", "romFilename " .. rom.getfilename(),
    "romChecksum " .. rom.gethash("base64"), "guid 00000000-0000-0000-0000-000000000000",
    "fourscore " .. (options.pads > 2 and 1 or 0), "port0 1", "port1 1", "port2 0",
    "RAMInitOption " .. ram, "comment exported by Lockstep", "",
  }, "\n")
  local file
  local function begin()
    if file then file:close() end
    file = assert(io.open(path, "wb"))
    assert(file:write(header))
  end
  local function add_frame()
    local line = "|0|"
    for pad = 1, options.pads > 2 and 4 or 2 do
      local held = joypad.get(pad)
      line = line .. ("RLDUTSBA"):gsub(".", function(letter)
        return held[FM2_LETTERS[letter]] and letter or "."
      end) .. "|"
    end
    assert(file:write(line, "|\n") and file:flush())
  end
  return begin, add_frame
end

local function record(session, options, run_frame)
  local converts_movie = movie.active() and os.getenv("LOCKSTEP_TRACE")
  if converts_movie then emu.speedmode("maximum") end
  repeat
    local state, frame = session:observe(), emu.framecount()
    local is_last = converts_movie and frame >= movie.length()
    local is_tick = state.is_over or run_frame()
    if not state.is_over and emu.framecount() ~= frame + 1 then
      emu.message("The trace ends here, since a state was loaded")
      break
    end
    if is_tick then session:tick({buttons = held_buttons(options.pads)}, nil, state) end
    is_last = is_last and (is_tick or frame >= movie.length() + options.max_lag)
  until state.is_over or is_last
  session:close()
  if converts_movie then quit() end
end

-- Runs the lag frames, so that the state is the one which the next tick starts from.
local function wait_for_tick(session, options, run_frame, scratch, keep_frame)
  if options.tick == nil then return end
  for _ = 0, options.max_lag do
    local state = session:observe()
    if state.is_over then return end
    savestate.save(scratch)
    hold_buttons(options.pads, {})
    if run_frame() then
      savestate.load(scratch)
      session:rewind(state)
      return
    end
    keep_frame()
  end
  session:fail("no tick in " .. options.max_lag .. " frames (max_lag)")
end

-- Takes the setup of lockstep_runtime.lua with the keys above, and starts from power-on. `begin`,
-- which is optional, gets the session before the first frame.
function fceux.run(given, begin)
  local options, setup = {pads = 1, max_lag = 3600}, {scenario = "power-on", exit = quit}
  for key, value in pairs(given) do (OWN_KEYS[key] and options or setup)[key] = value end
  if not setup.buttons then
    setup.buttons = {}
    each_button(options.pads, function(_, _, name) table.insert(setup.buttons, name) end)
  end
  local run_frame = frame_runner(options.tick)
  power_on(options)

  local session, start, scratch = nil, saved(), savestate.object()
  -- A movie cannot repeat whatever the script's own reset does.
  local movie_path = not given.reset and os.getenv("LOCKSTEP_MOVIE")
  local begin_movie, keep_frame = movie_writer(movie_path, options)
  setup.save, setup.restore = saved, savestate.load
  function setup.reset(scenario, seed)
    savestate.load(start)
    begin_movie()
    if given.reset then given.reset(scenario, seed) end
    if session.is_served then wait_for_tick(session, options, run_frame, scratch, keep_frame) end
  end
  session = lockstep.start(setup)
  if begin then begin(session) end
  if session.is_served then emu.speedmode("maximum") end
  setup.reset(session.scenario, session.seed)
  if not session.is_served then return record(session, options, run_frame) end
  while true do
    hold_buttons(options.pads, session:tick().buttons)
    run_frame()
    keep_frame()
    wait_for_tick(session, options, run_frame, scratch, keep_frame)
  end
end

return fceux
