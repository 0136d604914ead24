#include "oracle/libretro/input/pads.h"

#include <libretro-common/libretro.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/json_document.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "oracle/keys.h"

namespace lockstep {
namespace {

// In the order of RETRO_DEVICE_ID_JOYPAD_*.
constexpr std::array<std::string_view, 16> kJoypadNames = {
    "b", "y", "select", "start", "up", "down", "left", "right",
    "a", "x", "l",      "r",     "l2", "r2",   "l3",   "r3"};
constexpr std::string_view kJoypadsOwnButtons = "a b select start up down left right l r x y";

constexpr DeviceControl kDeviceButtons[] = {
    {"mouse_left", DeviceKind::mouse, RETRO_DEVICE_ID_MOUSE_LEFT},
    {"mouse_right", DeviceKind::mouse, RETRO_DEVICE_ID_MOUSE_RIGHT},
    {"mouse_middle", DeviceKind::mouse, RETRO_DEVICE_ID_MOUSE_MIDDLE},
    {"trigger", DeviceKind::lightgun, RETRO_DEVICE_ID_LIGHTGUN_TRIGGER},
    {"offscreen", DeviceKind::lightgun, RETRO_DEVICE_ID_LIGHTGUN_IS_OFFSCREEN},
    {"touch", DeviceKind::pointer, RETRO_DEVICE_ID_POINTER_PRESSED},
    // The rest are offered only if the profile lists them.
    {"wheel_up", DeviceKind::mouse, RETRO_DEVICE_ID_MOUSE_WHEELUP},
    {"wheel_down", DeviceKind::mouse, RETRO_DEVICE_ID_MOUSE_WHEELDOWN},
    {"reload", DeviceKind::lightgun, RETRO_DEVICE_ID_LIGHTGUN_RELOAD},
    {"gun_a", DeviceKind::lightgun, RETRO_DEVICE_ID_LIGHTGUN_AUX_A},
    {"gun_b", DeviceKind::lightgun, RETRO_DEVICE_ID_LIGHTGUN_AUX_B},
    {"gun_c", DeviceKind::lightgun, RETRO_DEVICE_ID_LIGHTGUN_AUX_C},
    {"gun_start", DeviceKind::lightgun, RETRO_DEVICE_ID_LIGHTGUN_START},
    {"gun_select", DeviceKind::lightgun, RETRO_DEVICE_ID_LIGHTGUN_SELECT},
    {"gun_pause", DeviceKind::lightgun, RETRO_DEVICE_ID_LIGHTGUN_PAUSE},
};
constexpr std::size_t kUsualDeviceButtons = 6;

constexpr DeviceControl kDeviceAxes[PadInput::kAxes] = {
    {"left_x", DeviceKind::analog, RETRO_DEVICE_ID_ANALOG_X, RETRO_DEVICE_INDEX_ANALOG_LEFT},
    {"left_y", DeviceKind::analog, RETRO_DEVICE_ID_ANALOG_Y, RETRO_DEVICE_INDEX_ANALOG_LEFT},
    {"right_x", DeviceKind::analog, RETRO_DEVICE_ID_ANALOG_X, RETRO_DEVICE_INDEX_ANALOG_RIGHT},
    {"right_y", DeviceKind::analog, RETRO_DEVICE_ID_ANALOG_Y, RETRO_DEVICE_INDEX_ANALOG_RIGHT},
    {"mouse_dx", DeviceKind::mouse, RETRO_DEVICE_ID_MOUSE_X},
    {"mouse_dy", DeviceKind::mouse, RETRO_DEVICE_ID_MOUSE_Y},
    {"gun_x", DeviceKind::lightgun, RETRO_DEVICE_ID_LIGHTGUN_SCREEN_X, 0,
     DeviceControl::Unit::column},
    {"gun_y", DeviceKind::lightgun, RETRO_DEVICE_ID_LIGHTGUN_SCREEN_Y, 0, DeviceControl::Unit::row},
    {"gun_dx", DeviceKind::lightgun, RETRO_DEVICE_ID_LIGHTGUN_X},
    {"gun_dy", DeviceKind::lightgun, RETRO_DEVICE_ID_LIGHTGUN_Y},
    {"touch_x", DeviceKind::pointer, RETRO_DEVICE_ID_POINTER_X, 0, DeviceControl::Unit::column},
    {"touch_y", DeviceKind::pointer, RETRO_DEVICE_ID_POINTER_Y, 0, DeviceControl::Unit::row},
};

std::string on_port(unsigned port, std::string_view name) {
  return port == 0 ? std::string(name) : cat("p", port + 1, "_", name);
}

std::vector<std::string> words_of(std::string_view text) {
  return absl::StrSplit(std::string(text), ' ');
}

DeviceKind read_device_kind(const JsonNode& node) {
  return static_cast<DeviceKind>(
      node.choice({"pad", "analog", "mouse", "lightgun", "pointer", "none"}));
}

}  // namespace

std::span<const DeviceControl> device_buttons() { return kDeviceButtons; }
std::span<const DeviceControl, PadInput::kAxes> device_axes() { return kDeviceAxes; }

std::optional<unsigned> joypad_id(std::string_view name) {
  const auto* found = std::find(kJoypadNames.begin(), kJoypadNames.end(), name);
  if (found == kJoypadNames.end()) return std::nullopt;
  return static_cast<unsigned>(found - kJoypadNames.begin());
}

Pads Pads::read(const JsonNode& profile, const ConsoleSystem& system, bool has_console_names) {
  Pads pads;
  for (const std::string& word : words_of(system.buttons)) {
    const std::size_t equals = word.find('=');
    pads.console_buttons_.emplace_back(word.substr(0, equals),
                                       joypad_id(word.substr(equals + 1)).value_or(0));
  }
  pads.has_console_names_ = has_console_names;
  pads.read_ports(profile, system);
  for (unsigned port = 0; port < pads.ports_.size(); ++port) {
    pads.read_buttons(profile["buttons"], port);
  }
  pads.read_axes(profile["axes"]);
  const JsonNode keyboard = profile["keyboard"];
  pads.has_keyboard_ = keyboard.is(JsonNode::Kind::array) || keyboard.boolean_or(false);
  if (!keyboard.is(JsonNode::Kind::array)) return pads;
  for (const JsonNode& key : keyboard.items()) {
    pads.listed_keys_.push_back(key_names()[key.choice(key_names())]);
  }
  return pads;
}

void Pads::read_ports(const JsonNode& profile, const ConsoleSystem& system) {
  for (const JsonNode& item : profile["devices"].items()) {
    if (ports_.size() == PadInput::kMaxPads) {
      item.fail(cat("there are at most ", PadInput::kMaxPads, " ports"));
      break;
    }
    const bool is_named = item.is(JsonNode::Kind::object);
    if (is_named) item.allow_only({"kind", "name"});
    const DeviceKind kind = read_device_kind(is_named ? item["kind"] : item);
    ports_.push_back(
        {kind, is_named ? item["name"].string_or("") : "", item.place(),
         kind == DeviceKind::pad || kind == DeviceKind::analog || kind == DeviceKind::pointer});
  }
  const bool is_listed = !ports_.empty();
  const auto pads = static_cast<std::size_t>(
      profile["pads"].integer_or(is_listed ? 0 : 1, 1, PadInput::kMaxPads));
  const DeviceKind later =
      system.first_device == DeviceKind::analog ? system.first_device : DeviceKind::pad;
  while (ports_.size() < pads) {
    ports_.push_back({.kind = ports_.empty() ? system.first_device : later});
  }
  for (std::size_t port = 0; port < pads; ++port) ports_[port].has_pad = true;
}

void Pads::read_buttons(const JsonNode& node, unsigned port) {
  if (node.is(JsonNode::Kind::object)) {
    for (const JsonNode& item : node.members()) add_button(item, port, item.key(), item.string());
  } else if (node.exists()) {
    for (const JsonNode& item : node.items()) add_button(item, port, item.string(), item.string());
  } else {
    std::vector<std::string> names = words_of(kJoypadsOwnButtons);
    if (has_console_names_) {
      names.clear();
      for (const auto& [name, id] : console_buttons_) names.push_back(name);
    }
    for (const DeviceControl& button : device_buttons().first(kUsualDeviceButtons)) {
      if (button.kind == ports_[port].kind) names.emplace_back(button.name);
    }
    for (const std::string& name : names) add_button(node, port, name, name);
  }
}

std::optional<unsigned> Pads::console_id(std::string_view name) const {
  for (const auto& [own, id] : console_buttons_) {
    if (own == name) return id;
  }
  return std::nullopt;
}

void Pads::add_button(const JsonNode& node, unsigned port, const std::string& name,
                      const std::string& meaning) {
  Button button{.port = port};
  const auto* control = std::ranges::find(kDeviceButtons, meaning, &DeviceControl::name);
  if (control != std::end(kDeviceButtons)) {
    if (std::ranges::count(ports_, control->kind, &Port::kind) == 0) {
      return node.fail("is a button of a device that \"devices\" does not list");
    }
    if (control->kind != ports_[port].kind) return;
    button = {port, static_cast<unsigned>(control - kDeviceButtons), true};
  } else {
    std::optional<unsigned> id = console_id(meaning);
    if (joypad_id(meaning) && !(id && has_console_names_)) id = joypad_id(meaning);
    if (!id) {
      std::vector<std::string> known(kJoypadNames.begin(), kJoypadNames.end());
      for (const auto& [own, own_id] : console_buttons_) {
        if (!joypad_id(own)) known.push_back(own);
      }
      return node.fail(
          cat("not a button of the console or the libretro joypad", suggestion(meaning, known)));
    }
    if (!ports_[port].has_pad) return;
    button.bit = *id;
    if (name == meaning && console_id(name).value_or(*id) != *id) {
      misnamed_bits_ |= 1U << *id;
    }
  }
  if (std::ranges::count(buttons_, button) > 0) return node.fail("is listed twice");
  names_.push_back(on_port(port, name));
  buttons_.push_back(button);
}

void Pads::read_axes(const JsonNode& node) {
  for (unsigned port = 0; port < ports_.size(); ++port) {
    for (unsigned slot = 0; slot < PadInput::kAxes; ++slot) {
      if (kDeviceAxes[slot].kind != ports_[port].kind) continue;
      axis_names_.push_back(on_port(port, kDeviceAxes[slot].name));
      axes_.push_back({port, slot, {}});
    }
  }
  for (const JsonNode& member : node.members()) {
    const auto found = std::ranges::find(axis_names_, member.key());
    if (found == axis_names_.end()) {
      return member.fail(cat("no device has this axis", suggestion(member.key(), axis_names_)));
    }
    Axis& axis = axes_[found - axis_names_.begin()];
    for (const JsonNode& item : member.items()) axis.listed.push_back(read_position(item, axis));
  }
}

std::int16_t Pads::read_position(const JsonNode& node, const Axis& axis) const {
  const bool is_pixel = kDeviceAxes[axis.slot].unit != DeviceControl::Unit::plain;
  return static_cast<std::int16_t>(node.integer(is_pixel ? 0 : INT16_MIN, INT16_MAX));
}

unsigned Pads::count() const {
  auto count = static_cast<unsigned>(ports_.size());
  while (count > 0 && !ports_[count - 1].has_pad) --count;
  return count;
}

std::optional<std::string> Pads::name_for(std::string_view joypad_button) const {
  for (std::size_t index = 0; index < buttons_.size(); ++index) {
    const auto& [port, bit, is_on_device] = buttons_[index];
    const std::string_view own = is_on_device ? kDeviceButtons[bit].name : kJoypadNames[bit];
    if (joypad_button == on_port(port, own)) return names_[index];
  }
  return std::nullopt;
}

std::vector<std::string> Pads::names_in(const PadInput& input) const {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < buttons_.size(); ++index) {
    const Button& button = buttons_[index];
    const PadInput::Bits& held = button.is_on_device ? input.device_buttons : input.pads;
    if ((held[button.port] >> button.bit & 1) != 0) names.push_back(names_[index]);
  }
  for (std::size_t index = 0; index < axes_.size(); ++index) {
    if (input.axes[axes_[index].port][axes_[index].slot] != 0) names.push_back(axis_names_[index]);
  }
  return names;
}

std::uint16_t Pads::console_bits() const {
  unsigned bits = 0;
  for (const auto& [name, id] : console_buttons_) bits |= 1U << id;
  return static_cast<std::uint16_t>(bits);
}

PadInput Pads::read_input(const JsonNode& node) const {
  PadInput input;
  for (const JsonNode& item : node["buttons"].items()) {
    if (buttons_.empty()) {
      item.fail("the profile offers no buttons");
      break;
    }
    const Button& button = buttons_[item.choice(names_)];
    (button.is_on_device ? input.device_buttons : input.pads)[button.port] |= 1U << button.bit;
  }
  for (const JsonNode& member : node["axes"].members()) {
    const auto found = std::ranges::find(axis_names_, member.key());
    if (found == axis_names_.end()) {
      member.fail(cat("none of the profile's \"devices\" has this axis",
                      axes_.empty() ? "" : suggestion(member.key(), axis_names_)));
      break;
    }
    const Axis& axis = axes_[found - axis_names_.begin()];
    input.axes[axis.port][axis.slot] = read_position(member, axis);
  }
  for (const JsonNode& item : node["keys"].items()) {
    if (!has_keyboard_) item.fail("the profile has no \"keyboard\"");
    const unsigned symbol = all_keys()[item.choice(key_names())].symbol;
    input.keys[symbol / 16] |= 1U << symbol % 16;
  }
  return input;
}

std::optional<Press> Pads::parse(const Command& command, Reply& refused) const {
  if (command.name != "press") {
    refused.refuse(refusal::kIllegalCommand,
                   cat("unknown command '", excerpt(command.name, 60), "'; there is only press"));
    return std::nullopt;
  }
  const absl::StatusOr<JsonDocument> document = JsonDocument::parse(command.args, "args");
  Press press;
  if (document.ok()) {
    const JsonNode args = document->root();
    args.allow_only({"buttons", "axes", "keys", "ticks", "frames", "console"});
    if (!args["axes"].exists() && !args["keys"].exists()) args["buttons"].required();
    press.input = read_input(args);
    press.counts_frames = args["frames"].exists();
    if (press.counts_frames && args["ticks"].exists()) args.fail("give ticks or frames, not both");
    press.hold = static_cast<std::uint32_t>(
        args[press.counts_frames ? "frames" : "ticks"].integer_or(1, 1, Press::kMaxHold));
    if (const JsonNode console = args["console"]; console.exists()) {
      press.input.console = static_cast<PadInput::Console>(1 + console.choice({"reset", "power"}));
      if (!press.counts_frames || press.hold != 1) console.fail("needs \"frames\":1");
    }
  }
  const absl::Status status = document.ok() ? document->status() : document.status();
  if (status.ok()) return press;
  refused.refuse(refusal::kBadRequest, message_of(status));
  return std::nullopt;
}

double Pads::combination_count() const {
  double count = std::ldexp(1, static_cast<int>(names_.size() + listed_keys_.size()));
  for (const Axis& axis : axes_) {
    if (!axis.listed.empty()) count *= static_cast<double>(axis.listed.size());
  }
  return count;
}

std::vector<Command> Pads::combinations() const {
  std::vector<std::size_t> listed_axes;
  for (std::size_t index = 0; index < axes_.size(); ++index) {
    if (!axes_[index].listed.empty()) listed_axes.push_back(index);
  }
  std::ranges::sort(listed_axes, {}, [&](std::size_t index) { return axis_names_[index]; });
  const auto write_held = [](std::span<const std::string> names, std::size_t held, JsonWriter& to) {
    to.begin_array();
    for (std::size_t bit = 0; bit < names.size(); ++bit) {
      if ((held >> bit & 1) != 0) to.value(names[bit]);
    }
    to.end_array();
  };
  std::vector<Command> commands(static_cast<std::size_t>(combination_count()));
  for (std::size_t number = 0; number < commands.size(); ++number) {
    JsonWriter json;
    json.begin_object();
    if (!listed_axes.empty()) {
      json.key("axes").begin_object();
      std::size_t rest = number >> (names_.size() + listed_keys_.size());
      for (const std::size_t index : listed_axes) {
        const std::vector<std::int16_t>& listed = axes_[index].listed;
        json.field(axis_names_[index], static_cast<int>(listed[rest % listed.size()]));
        rest /= listed.size();
      }
      json.end_object();
    }
    write_held(names_, number, json.key("buttons"));
    if (!listed_keys_.empty()) write_held(listed_keys_, number >> names_.size(), json.key("keys"));
    commands[number] = {"press", json.field("ticks", 1).end_object().take()};
  }
  return commands;
}

std::vector<std::string> Pads::unlisted() const {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < axes_.size(); ++index) {
    if (axes_[index].listed.empty()) names.push_back(axis_names_[index]);
  }
  if (has_keyboard_ && listed_keys_.empty()) names.emplace_back("the keyboard");
  return names;
}

}  // namespace lockstep
