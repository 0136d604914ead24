-- Makes a Lua script a Lockstep runtime, or records play as a trace.
--
-- It needs Lua 5.1 to 5.4 and nothing else, so copy it beside your script. It is part of Lockstep,
-- under the MIT licence; docs/lua.md is its manual.
--
--     local session = require("lockstep_runtime").start({
--       game = "mine", buttons = {"left", "right"}, values = function() return {x = x} end,
--     })
--     while true do update(session:tick({buttons = held_now()}).buttons) end

local lockstep = {null = {}}

local MAX_DEPTH, MAX_LEGAL, MAX_HOLD = 64, 65536, 1000000
local EXACT = 2 ^ 53 -- A double holds every whole number below this.
local OBJECT, LIST = {}, {}

-- Marks a table as an object. An empty one would otherwise be written as a list.
function lockstep.object(members)
  return setmetatable(members or {}, OBJECT)
end

local function set_of(names)
  local set = {}
  for _, name in ipairs(names) do set[name] = true end
  return set
end

local function sorted_keys(members)
  local keys = {}
  for key in pairs(members) do keys[#keys + 1] = key end
  table.sort(keys)
  return keys
end

local function is_native_integer(value)
  return math.type ~= nil and math.type(value) == "integer"
end

local function is_whole(value)
  return type(value) == "number"
    and (is_native_integer(value) or value == math.floor(value) and math.abs(value) < EXACT)
end

-- Writing JSON

local function escaped(character)
  return string.format("\\u%04x", character:byte())
end

local UTF8_FORMS = {
  "^[\194-\223][\128-\191]", "^\224[\160-\191][\128-\191]", "^\237[\128-\159][\128-\191]",
  "^[\225-\236\238\239][\128-\191][\128-\191]", "^\240[\144-\191][\128-\191][\128-\191]",
  "^[\241-\243][\128-\191][\128-\191][\128-\191]", "^\244[\128-\143][\128-\191][\128-\191]",
}

-- A byte that is not part of a UTF-8 character is read as Latin-1.
local function as_utf8(bytes)
  local size = 0
  for _, form in ipairs(UTF8_FORMS) do size = math.max(size, #(bytes:match(form) or "")) end
  return bytes:sub(1, size) .. bytes:sub(size + 1):gsub(".", escaped)
end

local function quoted(text)
  text = text:gsub('[^ !#-Z%[%]^-\255]', escaped):gsub("[\128-\255][\128-\191]*", as_utf8)
  return '"' .. text .. '"'
end

local function encode(value, path, depth)
  local function refuse(problem) error((path == "" and "the value" or path) .. problem, 0) end
  local kind = type(value)
  if value == lockstep.null then return "null" end
  if kind == "boolean" then return tostring(value) end
  if kind == "string" then return quoted(value) end
  if is_native_integer(value) then return string.format("%d", value) end
  if is_whole(value) then return value == 0 and "0" or string.format("%.0f", value) end
  if kind == "number" then refuse(" is " .. value .. ", not an exact integer: scale it") end
  if kind ~= "table" then refuse(" is a " .. kind .. ", which JSON cannot hold") end
  if depth > MAX_DEPTH then refuse(" nests too deeply; does a table hold itself?") end

  local parts, count, names = {}, 0, 0
  for key in pairs(value) do
    count, names = count + 1, names + (type(key) == "string" and 1 or 0)
  end
  if names > 0 or getmetatable(value) == OBJECT then
    if names < count then refuse(" has keys that are not strings, and is no list") end
    for index, key in ipairs(sorted_keys(value)) do
      parts[index] = quoted(key) .. ":" .. encode(value[key], path .. "/" .. key, depth + 1)
    end
    return "{" .. table.concat(parts, ",") .. "}"
  end
  local first = value[0] == nil and 1 or 0
  for index = 0, count - 1 do
    local item = value[first + index]
    if item == nil then refuse(" has a gap at " .. first + index .. "; use lockstep.null") end
    parts[index + 1] = encode(item, path .. "/" .. index, depth + 1)
  end
  return "[" .. table.concat(parts, ",") .. "]"
end

local function to_json(value, path)
  return encode(value, path or "", 0)
end

-- Reading JSON. Each reader gives the value and the place after it, or raises an error.

local ESCAPES = {b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", ['"'] = '"', ["\\"] = "\\",
  ["/"] = "/"}
local WORDS = {["true"] = true, ["false"] = false, null = lockstep.null}
local INEXACT = {} -- A number that this Lua cannot hold as an integer.

local function character_of(code)
  local tail, lead, room = "", 0, 128
  while code >= room do
    tail, code = string.char(128 + code % 64) .. tail, math.floor(code / 64)
    room = room == 128 and 32 or room / 2
    lead = 256 - 2 * room
  end
  return string.char(lead + code) .. tail
end

local function read_string(text, at)
  local parts = {}
  at = assert(text:match('^%s*"()', at))
  while true do
    local plain, mark, after = text:match('^([^"\\]*)(.)()', at)
    parts[#parts + 1] = assert(plain)
    if mark == '"' then return table.concat(parts), after end
    local high, low = text:match("^u([dD][89abAB]%x%x)\\u([dD][c-fC-F]%x%x)", after)
    local single = text:match("^u(%x%x%x%x)", after)
    if high then
      local code = 0x10000 + tonumber(high, 16) % 1024 * 1024 + tonumber(low, 16) % 1024
      parts[#parts + 1], at = character_of(code), after + 11
    elseif single then
      parts[#parts + 1], at = character_of(tonumber(single, 16)), after + 5
    else
      parts[#parts + 1], at = assert(ESCAPES[text:sub(after, after)]), after + 1
    end
  end
end

local function read_value(text, at, depth)
  local mark, after = text:match("^%s*(%S)()", at)
  assert(mark and depth <= MAX_DEPTH)
  if mark == '"' then return read_string(text, at) end
  if mark ~= "{" and mark ~= "[" then
    local word, rest = text:match("^%s*([%w.+-]+)()", at)
    if WORDS[word] ~= nil then return WORDS[word], rest end
    local number = assert(tonumber(word))
    return word:match("^-?%d+$") and is_whole(number) and number or INEXACT, rest
  end
  local result = setmetatable({}, mark == "{" and OBJECT or LIST)
  local closer = mark == "{" and "^%s*}()" or "^%s*%]()"
  if text:match(closer, after) then return result, text:match(closer, after) end
  at = after
  while true do
    local key = #result + 1
    if mark == "{" then
      key, at = read_string(text, at)
      at = assert(text:match("^%s*:()", at))
    end
    result[key], at = read_value(text, at, depth + 1)
    if text:match(closer, at) then return result, text:match(closer, at) end
    at = assert(text:match("^%s*,()", at))
  end
end

-- The object that the line holds, without its null members; nil if it holds none.
local function from_json(line)
  local fits, request, after = pcall(read_value, line, 1, 0)
  if not fits or getmetatable(request) ~= OBJECT or line:match("%S", after) then return nil end
  for key, value in pairs(request) do
    if value == lockstep.null then request[key] = nil end
  end
  return request
end

-- Arguments. A declaration is {min=, max=}, {choice=NAMES}, {set=NAMES} or "boolean".

-- The argument as the game gets it; nil if it does not fit.
local function argument_of(declared, given)
  if declared == "boolean" then
    if given == nil or type(given) == "boolean" then return given == true end
  elseif declared.choice then
    given = given == nil and declared.choice[1] or given
    return set_of(declared.choice)[given] and given or nil
  elseif declared.set then
    given = given == nil and {} or given
    if type(given) ~= "table" or next(given) ~= nil and #given == 0 then return nil end
    local known, held, names = set_of(declared.set), set_of(given), {}
    for name in pairs(held) do
      if not known[name] then return nil end
    end
    for _, name in ipairs(declared.set) do names[#names + 1] = held[name] and name or nil end
    return names
  else
    given = given == nil and 0 or given
    if is_whole(given) and given >= declared.min and given <= declared.max then return given end
  end
  return nil
end

local function count_choices(declared)
  if declared == "boolean" then return 2 end
  if declared.set then return 2 ^ #declared.set end
  return declared.choice and #declared.choice or 1.0 + declared.max - declared.min
end

local function choice_at(declared, index)
  if declared == "boolean" then return index == 1 end
  if declared.choice then return declared.choice[index + 1] end
  if not declared.set then return declared.min + index end
  local names = {}
  for _, name in ipairs(declared.set) do
    names[#names + 1], index = index % 2 == 1 and name or nil, math.floor(index / 2)
  end
  return names
end

local function count_forms(parameters)
  local count = 1.0
  for _, declared in pairs(parameters) do count = count * count_choices(declared) end
  return count
end

-- The session

local Session = {}
Session.__index = Session

local function refusal(code, message)
  return to_json({ok = false, error = code, message = message})
end

function Session:fail(problem)
  if self.is_served then
    io.stderr:write("lockstep_runtime.lua: ", tostring(problem), "\n")
    self.exit(1)
  end
  error(problem, 0)
end

local function take_state(setup)
  local values = setup.values()
  if type(values) ~= "table" or #values > 0 then error("values must give a table of names", 0) end
  local status = setup.status and setup.status(values) or "running"
  local json = '"values":' .. (next(values) and to_json(values) or "{}")
    .. ',"status":' .. to_json(status)
  for _, key in ipairs({"reached", "broken", "scene"}) do
    local value = setup[key] and setup[key](values)
    if value then json = json .. ',"' .. key .. '":' .. to_json(value, "/@" .. key) end
  end
  return {json = json, is_over = status ~= "running"}
end

-- The state as it is now, for a later call of `tick`. Its `is_over` says whether the game has ended.
function Session:observe()
  local fits, state = pcall(take_state, self.setup)
  if not fits then self:fail(state) end
  state.event_count = #self.events
  return state
end

-- Adds an event, which is a table with a `type`, to the current tick.
function Session:event(event)
  if not self.output then return end
  local fits, json = pcall(to_json, event, "/@events")
  if not fits then self:fail(json) end
  self.events[#self.events + 1] = json
end

-- Forgets the events since `observe` gave this state, after the script has gone back to it.
function Session:rewind(state)
  for index = #self.events, state.event_count + 1, -1 do self.events[index] = nil end
end

function Session:write(lines)
  local written, problem = self.output:write(lines, "\n")
  if written then written, problem = self.output:flush() end
  if not written then self:fail("cannot write: " .. tostring(problem)) end
end

function Session:snapshot(events)
  return '{"ok":true,"tick":' .. to_json(self.ticks) .. "," .. self.state.json
    .. (events and #events > 0 and ',"events":[' .. table.concat(events, ",") .. "]}" or "}")
end

-- Takes the state in which a tick, or the start of a run, has left the game. Gives the reply, once
-- the whole command has been played.
function Session:arrive(state)
  local starts_run = self.state == nil
  self.state = state or self:observe()
  if starts_run then
    self.ticks, self.sequence, self.ticks_left = 0, 0, 0
  else
    self.ticks, self.ticks_left = self.ticks + 1, self.state.is_over and 0 or self.ticks_left - 1
  end
  if self.ticks_left > 0 then return nil end
  local events = {}
  for index = 1, self.state.event_count do events[index] = table.remove(self.events, 1) end
  return self:snapshot(not starts_run and events)
end

function Session:hello()
  local setup, capabilities = self.setup, {"reset", "step", "snapshot"}
  local reply = {
    ok = true, engine = "lua", build = setup.build or "1", game = setup.game,
    capabilities = capabilities, scenarios = self.scenarios, content = setup.content,
    whole_state = setup.whole_state == true,
  }
  if self.is_served then
    reply.whole_steps, reply.one_run = true, not setup.reset or nil
    for _, op in ipairs({"legal", "save", "restore", "drop"}) do
      capabilities[#capabilities + 1] = self.offers[op] and op or nil
    end
  end
  for key, value in pairs(setup.hello or {}) do reply[key] = value end
  return to_json(reply)
end

-- Each gives its reply, or nothing if the game must first play or reset.
local answers = {}

function answers.hello(self, request)
  if (request.protocol or 1) == 1 then return self:hello() end
  return refusal("unsupported", "this runtime speaks protocol 1")
end

function answers.reset(self, request)
  local scenario, seed = request.scenario or self.scenarios[1], request.seed or 0
  if not is_whole(seed) or seed < 0 then
    return refusal("bad_request", "the seed must be an integer that " .. _VERSION .. " can hold")
  elseif not set_of(self.scenarios)[scenario] then
    return refusal("unknown_scenario", "the scenarios are: " .. table.concat(self.scenarios, " "))
  elseif self.state and not self.setup.reset then
    return refusal("unsupported", "this script plays one run; start it again")
  end
  self.scenario, self.seed, self.state = scenario, seed, nil
end

function answers.step(self, request)
  self.sequence = self.sequence + 1
  local parameters, given = self.commands[request.command], request.args or {}
  if request.sequence ~= self.sequence or request.tick ~= self.ticks then
    return refusal("bad_request", "the sequence or the tick is not the next one")
  elseif not parameters then
    return refusal("illegal_command", "there is no command " .. tostring(request.command))
  elseif type(given) ~= "table" or #given > 0 or given == INEXACT then
    return refusal("bad_request", "args must be an object")
  end
  local args, hold = {}, 1
  for name, value in pairs(given) do
    if not parameters[name] then
      hold = name == "ticks" and argument_of({min = 1, max = MAX_HOLD}, value)
      if not hold then return refusal("bad_request", "unknown or out of range: " .. name) end
    end
  end
  for name, declared in pairs(parameters) do
    if given[name] ~= INEXACT then args[name] = argument_of(declared, given[name]) end
    if args[name] == nil then return refusal("bad_request", "missing or out of range: " .. name) end
  end
  if self.state.is_over then return refusal("illegal_command", "the game is over") end
  self.command, self.args, self.ticks_left = request.command, args, hold
end

function answers.snapshot(self)
  return self:snapshot()
end

function answers.legal(self)
  if self.state.is_over then return '{"ok":true,"commands":[]}' end
  if self.legal then return self.legal end
  local forms = {}
  for _, command in ipairs(sorted_keys(self.commands)) do
    local parameters = self.commands[command]
    for form = 0, math.floor(count_forms(parameters)) - 1 do
      local args, rest = lockstep.object(), form
      for _, name in ipairs(sorted_keys(parameters)) do
        local count = math.floor(count_choices(parameters[name]))
        args[name], rest = choice_at(parameters[name], rest % count), math.floor(rest / count)
      end
      forms[#forms + 1] = {command = command, args = args}
    end
  end
  self.legal = to_json({ok = true, commands = forms})
  return self.legal
end

function answers.save(self)
  self.save_count = self.save_count + 1
  local name = to_json(self.save_count)
  self.saves[name] = {game = self.setup.save(), ticks = self.ticks, scenario = self.scenario}
  return to_json({ok = true, state = name})
end

function answers.restore(self, request)
  local save = self.saves[request.state]
  if not save or save.scenario ~= self.scenario then
    return refusal("bad_request", "this scenario has no such saved state")
  end
  self.setup.restore(save.game)
  self.state, self.ticks, self.sequence = self:observe(), save.ticks, 0
  return self:snapshot()
end

function answers.drop(self, request)
  if not self.saves[request.state] then return refusal("bad_request", "no such saved state") end
  self.saves[request.state] = nil
  return '{"ok":true}'
end

function Session:answer(line)
  local request = from_json(line)
  if not request or type(request.op) ~= "string" then
    return refusal("bad_request", "expected one JSON object with an op")
  elseif not answers[request.op] or self.offers[request.op] == false then
    return refusal("unsupported", "there is no request " .. request.op)
  elseif not self.state and request.op ~= "hello" and request.op ~= "reset" then
    return refusal("bad_request", "reset comes first")
  end
  return answers[request.op](self, request)
end

-- Answers requests until the game has work to do.
function Session:serve()
  while true do
    local line = io.stdin:read("*l")
    if not line then self.exit(0) end
    if line:match("%S") then
      local reply = self:answer(line)
      if not reply then return end
      self:write(reply)
    end
  end
end

function Session:serve_tick(state)
  local reply = self:arrive(state)
  while reply do
    self:write(reply)
    self:serve()
    if self.state then break end
    self.setup.reset(self.scenario, self.seed)
    reply = self:arrive()
  end
end

function Session:record_tick(args, command, state)
  if self.state and self.state.is_over then
    self.events = {}
    return
  end
  local request
  if self.state then
    self.sequence = self.sequence + 1
    request = '{"op":"step","sequence":' .. to_json(self.sequence) .. ',"tick":'
      .. to_json(self.ticks) .. "," .. self.recorded_command .. "}"
  else
    request = to_json({op = "reset", scenario = self.scenario, seed = self.seed})
  end
  self.ticks_left = 1
  self:write(request .. "\n" .. self:arrive(state))
  self.recorded_command = '"command":' .. to_json(command) .. ',"args":'
    .. (next(args) and to_json(args, "/@args") or "{}")
end

-- Call it once a tick, before the game acts on its input, and once more after the tick that ends
-- the game. It takes the player's arguments and command, and gives those to play: Lockstep's, if it
-- plays. `state` may be one that `observe` gave at the start of this tick.
function Session:tick(args, command, state)
  args, command = args or {}, command or self.default_command
  if self.is_served then
    self:serve_tick(state)
    return self.args, self.command
  end
  if self.output then self:record_tick(args, command, state) end
  return args, command
end

-- Tells a trace that the player starts a new game.
function Session:new_run(scenario, seed)
  if self.is_served then return end
  self.scenario, self.seed, self.state = scenario or self.scenario, seed or self.seed, nil
end

-- Ends a trace. Each step is written at once, so a trace is also valid without this call.
function Session:close()
  if self.is_served or not self.output then return end
  self.output:close()
  self.output = nil
end

local function setting(name)
  local value = os.getenv(name)
  return value ~= "" and value ~= "0" and value or nil
end

local function check_setup(setup, commands)
  local known = set_of({"game", "build", "scenarios", "scenario", "seed", "buttons", "commands",
    "values", "status", "reached", "broken", "scene", "content", "whole_state", "hello", "reset",
    "save", "restore", "trace", "exit"})
  for key in pairs(setup) do
    if not known[key] then error("the setup has no key " .. tostring(key), 0) end
  end
  if not setup.game or not setup.values then error("the setup needs game and values", 0) end
  if (setup.save or setup.restore) and not (setup.save and setup.restore and setup.reset) then
    error("saves need save, restore and reset in the setup", 0)
  end
  for _, parameters in pairs(commands) do
    for name, is in pairs(parameters) do
      if not (is == "boolean" or type(is) == "table" and (is.choice or is.set or is.min and is.max))
      then
        error("declare " .. name .. ' as {min=, max=}, {choice=}, {set=} or "boolean"', 0)
      end
    end
  end
end

-- If Lockstep plays, this waits for the first reset; `scenario` and `seed` are then Lockstep's.
function lockstep.start(setup)
  local commands = setup.commands or {press = {buttons = {set = setup.buttons or {}}}}
  local scenarios = setup.scenarios or {setup.scenario or "default"}
  local self = setmetatable({
    is_served = setting("LOCKSTEP_SERVE") ~= nil, scenario = setup.scenario or scenarios[1],
    seed = setup.seed or 0, setup = setup, commands = commands, scenarios = scenarios,
    default_command = sorted_keys(commands)[1], exit = setup.exit or os.exit,
    events = {}, saves = {}, save_count = 0,
  }, Session)
  local fits, problem = pcall(check_setup, setup, commands)
  if not fits then self:fail(problem) end

  local forms, saves = 0, setup.save ~= nil
  for _, parameters in pairs(commands) do forms = forms + count_forms(parameters) end
  self.offers = {legal = forms <= MAX_LEGAL, save = saves, restore = saves, drop = saves}

  local path = setting("LOCKSTEP_TRACE") or setup.trace
  if self.is_served then path, self.output = setting("LOCKSTEP_REPLIES"), io.stdout end
  if path then
    self.output, problem = io.open(path, "wb")
    if not self.output then self:fail("cannot write " .. problem) end
  end
  if self.is_served then
    self:serve()
  elseif self.output then
    self:write('{"op":"hello","protocol":1,"client":"lockstep_runtime.lua"}\n' .. self:hello())
  end
  return self
end

return lockstep
