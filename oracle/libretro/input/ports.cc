#include "oracle/libretro/input/ports.h"

#include <libretro-common/libretro.h>

#include <algorithm>

#include "base/cat.h"
#include "base/text.h"
#include "oracle/keys.h"

namespace lockstep {
namespace {

// In the order of DeviceKind.
constexpr unsigned kLibretroDevices[] = {RETRO_DEVICE_JOYPAD,  RETRO_DEVICE_ANALOG,
                                         RETRO_DEVICE_MOUSE,   RETRO_DEVICE_LIGHTGUN,
                                         RETRO_DEVICE_POINTER, RETRO_DEVICE_NONE};

struct FourPlayerAdapter {
  std::string_view system;
  std::optional<std::size_t> port;  // Nothing for all of them.
  std::string_view device;
};

constexpr FourPlayerAdapter kFourPlayerAdapters[] = {
    {"nes", std::nullopt, "Gamepad"},
    {"snes", 1, "Multitap"},
    {"genesis", 0, "MD Joypad 3 Button + Teamplayer"},
    {"sms", 0, "MS Joypad 2 Button + Master Tap"},
};

// These have no option that would let them through.
constexpr std::string_view kCoresThatDropOpposites[] = {"Nestopia", "bsnes-mercury"};

bool holds_opposites(std::uint16_t held) {
  constexpr unsigned kVertical = 1 << RETRO_DEVICE_ID_JOYPAD_UP | 1 << RETRO_DEVICE_ID_JOYPAD_DOWN;
  constexpr unsigned kHorizontal =
      1 << RETRO_DEVICE_ID_JOYPAD_LEFT | 1 << RETRO_DEVICE_ID_JOYPAD_RIGHT;
  return (held & kVertical) == kVertical || (held & kHorizontal) == kHorizontal;
}

std::uint16_t modifiers_of(const PadInput& input) {
  const auto either = [&](unsigned left, unsigned right, unsigned modifier) {
    return input.holds_key(left) || input.holds_key(right) ? modifier : 0;
  };
  return static_cast<std::uint16_t>(either(RETROK_LSHIFT, RETROK_RSHIFT, RETROKMOD_SHIFT) |
                                    either(RETROK_LCTRL, RETROK_RCTRL, RETROKMOD_CTRL) |
                                    either(RETROK_LALT, RETROK_RALT, RETROKMOD_ALT));
}

// What a key types; 0 if nothing.
std::uint32_t character_of(unsigned symbol, bool is_shifted) {
  constexpr std::string_view kPlain = "`1234567890-=[]\\;',./";
  constexpr std::string_view kShifted = "~!@#$%^&*()_+{}|:\"<>?";
  if (symbol >= 128) return 0;
  if (!is_shifted) return symbol;
  if (symbol >= 'a' && symbol <= 'z') return symbol - 'a' + 'A';
  const std::size_t at = kPlain.find(static_cast<char>(symbol));
  return at == std::string_view::npos ? symbol : static_cast<std::uint32_t>(kShifted[at]);
}

}  // namespace

void Ports::declare(const retro_controller_info* ports) {
  choices_.clear();
  for (; ports != nullptr && ports->types != nullptr; ++ports) {
    std::vector<Choice>& choices = choices_.emplace_back();
    for (const retro_controller_description& type : std::span(ports->types, ports->num_types)) {
      if (type.desc != nullptr) choices.push_back({type.desc, type.id});
    }
  }
}

std::optional<unsigned> Ports::find_choice(std::size_t port, std::string_view name) const {
  if (port >= choices_.size()) return std::nullopt;
  const auto found = std::ranges::find(choices_[port], name, &Choice::name);
  return found == choices_[port].end() ? std::nullopt : std::optional(found->device);
}

std::optional<unsigned> Ports::find_choice(std::size_t port, DeviceKind kind) const {
  if (port >= choices_.size()) return std::nullopt;
  for (const Choice& choice : choices_[port]) {
    const unsigned base = choice.device & RETRO_DEVICE_MASK;
    if (base == kLibretroDevices[static_cast<std::size_t>(kind)]) return choice.device;
  }
  // Nestopia's light gun is declared as a pointer.
  return kind == DeviceKind::lightgun ? find_choice(port, DeviceKind::pointer) : std::nullopt;
}

std::optional<unsigned> Ports::four_player_adapter(std::size_t port) const {
  for (const FourPlayerAdapter& adapter : kFourPlayerAdapters) {
    if (adapter.system == profile_.system.name && adapter.port.value_or(port) == port) {
      return find_choice(port, adapter.device);
    }
  }
  return std::nullopt;
}

absl::StatusOr<unsigned> Ports::choose_device(std::size_t port) const {
  const Pads::Port& wanted = profile_.pads.ports()[port];
  if (!wanted.device.empty()) {
    if (const auto device = find_choice(port, wanted.device)) return *device;
    std::vector<std::string> names;
    if (port < choices_.size()) {
      for (const Choice& choice : choices_[port]) names.push_back(choice.name);
    }
    return bad_input(cat(wanted.place, ": the core has no such device for port ", port + 1,
                         names.empty() ? "" : suggestion(wanted.device, names)));
  }
  const unsigned plain = kLibretroDevices[static_cast<std::size_t>(wanted.kind)];
  if (wanted.kind == DeviceKind::pad || wanted.kind == DeviceKind::none) return plain;
  if (const auto device = find_choice(port, wanted.kind)) return *device;
  for (std::size_t other = 0; other < choices_.size() && !wanted.place.empty(); ++other) {
    if (!find_choice(other, wanted.kind)) continue;
    return bad_input(cat(wanted.place, ": the core takes such a device in port ", other + 1,
                         ", and not in port ", port + 1));
  }
  // A core that lists no such device may read it beside its pad.
  return choices_.empty() && !wanted.has_pad ? plain : RETRO_DEVICE_JOYPAD;
}

absl::StatusOr<std::vector<unsigned>> Ports::choose_devices(const std::string& core) const {
  const std::vector<Pads::Port>& wanted = profile_.pads.ports();
  // The second port is filled even for one pad, as on a console: an empty one reads differently.
  std::vector<unsigned> devices(std::max<std::size_t>(wanted.size(), 2), RETRO_DEVICE_JOYPAD);
  // This core's multitap asks for the same pad four times.
  const bool needs_adapter = profile_.pads.count() > 2 && core != "bsnes-mercury";
  for (std::size_t port = 0; port < wanted.size(); ++port) {
    LOCKSTEP_ASSIGN(devices[port], choose_device(port));
    if (needs_adapter && devices[port] == RETRO_DEVICE_JOYPAD && wanted[port].device.empty()) {
      devices[port] = four_player_adapter(port).value_or(devices[port]);
    }
  }
  return devices;
}

void Ports::describe_core(const std::string& core, const CoreOptions& options, unsigned width,
                          unsigned height) {
  core_ = core;
  width_ = width;
  height_ = height;
  if (const std::optional<std::string> remedy = options.remedy_for_opposites()) {
    advice_on_opposites_ = cat("add ", *remedy, " to the profile");
  } else if (!options.can_choose_opposites() &&
             std::ranges::count(kCoresThatDropOpposites, core) > 0) {
    advice_on_opposites_ = "only another core lets them through";
  }
}

std::string Ports::fault_in(const PadInput& input) const {
  for (const auto& positions : input.axes) {
    for (std::size_t slot = 0; slot < positions.size(); ++slot) {
      const DeviceControl& axis = device_axes()[slot];
      const unsigned size = axis.unit == DeviceControl::Unit::column ? width_ : height_;
      if (axis.unit == DeviceControl::Unit::plain || positions[slot] == 0) continue;
      if (static_cast<unsigned>(positions[slot]) < size) continue;
      return cat(axis.name, " is ", positions[slot], ", outside the screen of ", width_, " by ",
                 height_, " pixels");
    }
  }
  return "";
}

void Ports::hold(const PadInput& input) {
  const PadInput before = std::exchange(input_, input);
  was_asked_ = false;
  if (key_listener_ == nullptr || before.keys == input.keys) return;
  const std::uint16_t modifiers = modifiers_of(input);
  // Keys go up before others go down, and Shift goes down before the key that it changes.
  for (const bool is_down : {false, true}) {
    for (unsigned symbol = RETROK_LAST - 1; symbol > 0; --symbol) {
      if (input.holds_key(symbol) != is_down || before.holds_key(symbol) == is_down) continue;
      const bool is_shifted = (modifiers & RETROKMOD_SHIFT) != 0;
      key_listener_(is_down, symbol, is_down ? character_of(symbol, is_shifted) : 0, modifiers);
    }
  }
  asked_.keys.fill(UINT16_MAX);
}

std::int16_t Ports::answer(unsigned port, unsigned device, unsigned index, unsigned id) {
  was_asked_ = true;
  const unsigned base = device & RETRO_DEVICE_MASK;
  if (base == RETRO_DEVICE_KEYBOARD) {
    if (id < RETROK_LAST) asked_.keys[id / 16] |= 1U << id % 16;
    return input_.holds_key(id) ? 1 : 0;
  }
  // A multitap may number its pads with the index.
  if (base == RETRO_DEVICE_JOYPAD) return answer_for_pad(device == base ? port : port + index, id);
  if (base == RETRO_DEVICE_ANALOG && index == RETRO_DEVICE_INDEX_ANALOG_BUTTON) {
    return id < 16 && answer_for_pad(port, id) != 0 ? INT16_MAX : 0;
  }
  const auto kind = std::ranges::find(kLibretroDevices, base) - kLibretroDevices;
  const std::vector<Pads::Port>& ports = profile_.pads.ports();
  if (port >= ports.size() || static_cast<int>(ports[port].kind) != kind) return 0;
  if (base == RETRO_DEVICE_POINTER && id == RETRO_DEVICE_ID_POINTER_COUNT) {
    id = RETRO_DEVICE_ID_POINTER_PRESSED;
  }
  return answer_for_device(port, ports[port].kind, index, id);
}

std::int16_t Ports::answer_for_pad(unsigned port, unsigned id) {
  if (port >= PadInput::kMaxPads) return 0;
  if (id == RETRO_DEVICE_ID_JOYPAD_MASK) {
    asked_.pads[port] = UINT16_MAX;
    return static_cast<std::int16_t>(input_.pads[port]);
  }
  if (id >= 16) return 0;
  asked_.pads[port] |= 1U << id;
  return static_cast<std::int16_t>(input_.pads[port] >> id & 1);
}

std::int16_t Ports::answer_for_device(unsigned port, DeviceKind kind, unsigned index, unsigned id) {
  const auto is_meant = [&](const DeviceControl& control) {
    return control.kind == kind && control.index == index && control.id == id;
  };
  const auto buttons = device_buttons();
  if (const auto found = std::ranges::find_if(buttons, is_meant); found != buttons.end()) {
    const auto bit = found - buttons.begin();
    asked_.device_buttons[port] |= 1U << bit;
    return static_cast<std::int16_t>(input_.device_buttons[port] >> bit & 1);
  }
  const auto axes = device_axes();
  const auto axis = std::ranges::find_if(axes, is_meant);
  if (axis == axes.end()) return 0;
  asked_.axes[port][axis - axes.begin()] = 1;
  const std::int16_t position = input_.axes[port][axis - axes.begin()];
  // Cores negate a position, and the lowest one would then point the other way.
  if (axis->unit == DeviceControl::Unit::plain) return std::max<std::int16_t>(position, -INT16_MAX);
  // The middle of the pixel, on a screen that spans the whole range.
  const std::int64_t size =
      std::max(axis->unit == DeviceControl::Unit::column ? width_ : height_, 1U);
  return static_cast<std::int16_t>((std::int64_t{2} * position + 1) * 0x8000 / size - 0x8000);
}

void Ports::account_for(const PadInput& input, std::optional<std::uint64_t> frame) {
  if (advice_on_opposites_ && std::ranges::any_of(input.pads, holds_opposites)) {
    caveats_.set("opposites", Caveat::Kind::let_through,
                 cat(core_, " drops opposite directions that are held together",
                     frame ? cat(", as first in frame ", *frame) : "", "; ",
                     *std::exchange(advice_on_opposites_, std::nullopt)));
  }
  for (std::size_t port = 0; port < PadInput::kMaxPads; ++port) {
    if ((input.pads[port] & profile_.pads.misnamed_bits()) != 0) {
      caveats_.set("names", Caveat::Kind::assumed,
                   "in a profile of version 1 the buttons have the joypad's names, so y is the "
                   "console's A, a is C and x is Y; \"version\": 2 gives them the console's names");
    }
    unread_.pads[port] = (unread_.pads[port] | input.pads[port]) & ~asked_.pads[port];
  }
  if (profile_.pads.has_keyboard() || !profile_.pads.axis_names().empty()) {
    for (std::size_t port = 0; port < PadInput::kMaxPads; ++port) {
      std::uint16_t& buttons = unread_.device_buttons[port];
      buttons = (buttons | input.device_buttons[port]) & ~asked_.device_buttons[port];
      for (std::size_t slot = 0; slot < PadInput::kAxes; ++slot) {
        const bool is_used = unread_.axes[port][slot] != 0 || input.axes[port][slot] != 0;
        unread_.axes[port][slot] = is_used && asked_.axes[port][slot] == 0 ? 1 : 0;
      }
    }
    for (std::size_t word = 0; word < input.keys.size(); ++word) {
      unread_.keys[word] = (unread_.keys[word] | input.keys[word]) & ~asked_.keys[word];
    }
  }
  if (unread_ != reported_) report_unread();
}

void Ports::report_unread() {
  reported_ = unread_;
  std::vector<std::string> names = profile_.pads.names_in(unread_);
  for (const KeyboardKey& key : all_keys()) {
    if (unread_.holds_key(key.symbol)) names.push_back("the key " + key.name);
  }
  caveats_.set("unread", Caveat::Kind::let_through,
               names.empty() ? ""
                             : cat("this input did not reach the game, since ", core_,
                                   " never asked for it: ", excerpt(join(names, ", "), 300)));
}

}  // namespace lockstep
