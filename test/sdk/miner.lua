-- The game of miner.c, for lockstep_runtime.lua, with the same arguments and the same player.
local lockstep = require("lockstep_runtime")

local option, world = arg[1], nil

local function new_game(scenario, seed)
  world = {x = 0, depth = 0, gold = 0, seed = seed, rng = seed % 65521,
    goal = scenario == "deep" and 40 or 6}
end

local function copy(members)
  local result = {}
  for key, value in pairs(members) do result[key] = value end
  return result
end

local MISTAKES = {fraction = {1, 0.5}, gap = {1, nil, 3}, huge = {1, 2 ^ 60}, mixed = {1, x = 2}}

local setup = {
  game = "miner", scenarios = {"shallow", "deep"}, scenario = "deep", seed = 4000000007,
  content = {"sky"}, hello = {has_goal = true},
  commands = {
    press = {buttons = {set = {"left", "right"}}, dy = {min = -1, max = 1}, hurry = "boolean"},
    dig = {tool = {choice = {"hands", "spade", "drill"}}},
  },
  values = function()
    return {
      at = {[0] = world.x / 1, world.depth * -1.0 * -1}, rng = world.rng, seed = world.seed,
      purse = {gold = world.gold, empty = world.gold == 0, gems = MISTAKES[option] or {}},
      name = '"Zo\195\171"\\\n\233\240\159\146\142\237\160\128', friend = lockstep.null,
      half = 0x3F000000,
    }
  end,
  status = function() return world.gold >= world.goal and "won" or "running" end,
  reached = function() return {world.depth < 0 and "sky" or nil} end,
}
if option ~= "restarts" then
  setup.reset = new_game
  function setup.save() return copy(world) end
  function setup.restore(saved) world = copy(saved) end
end
local session = lockstep.start(setup)
new_game(session.scenario, session.seed)

local function update(args, command)
  if command == "dig" then
    world.rng = world.rng * 17364 % 65521 + 1
    local found = world.rng % 3 * ({hands = 0, spade = 1, drill = 2})[args.tool]
      + (option == "faulty" and world.x == 2 and 1 or 0)
    world.gold = world.gold + found
    if found > 0 then session:event({type = "found", gold = found}) end
    return
  end
  local dx = 0
  for _, name in ipairs(args.buttons) do dx = dx + (name == "left" and -1 or 1) end
  world.x = math.max(-3, math.min(3, world.x + dx * (args.hurry and 2 or 1)))
  if math.abs(world.depth + args.dy) <= 1 then world.depth = world.depth + args.dy end
end

for turn = 0, session.is_served and math.huge or 149 do
  if turn == 30 and not session.is_served then
    session:new_run()
    new_game(session.scenario, session.seed)
  end
  local third, buttons = math.floor(turn / 2) % 3, {turn % 3 == 0 and "left" or nil}
  buttons[#buttons + 1] = turn % 5 < 3 and "right" or nil
  if turn % 2 == 1 then
    update(session:tick({tool = setup.commands.dig.tool.choice[third + 1]}, "dig"))
  else
    update(session:tick({buttons = buttons, dy = third - 1, hurry = turn % 7 == 0}, "press"))
  end
end
print(string.format("gold %d", world.gold))
