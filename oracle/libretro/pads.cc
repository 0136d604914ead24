#include "oracle/libretro/pads.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/json_document.h"
#include "base/json_writer.h"
#include "base/text.h"

namespace lockstep {
namespace {

// In the order of RETRO_DEVICE_ID_JOYPAD_*.
constexpr std::array<std::string_view, 16> kJoypadNames = {
    "b", "y", "select", "start", "up", "down", "left", "right",
    "a", "x", "l",      "r",     "l2", "r2",   "l3",   "r3"};

}  // namespace

std::optional<unsigned> joypad_id(std::string_view name) {
  const auto* found = std::find(kJoypadNames.begin(), kJoypadNames.end(), name);
  if (found == kJoypadNames.end()) return std::nullopt;
  return static_cast<unsigned>(found - kJoypadNames.begin());
}

Pads Pads::read(const JsonNode& profile, std::string_view usual) {
  Pads pads;
  pads.count_ = static_cast<unsigned>(profile["pads"].integer_or(1, 1, PadInput::kMaxPads));
  const JsonNode buttons = profile["buttons"];
  if (buttons.is(JsonNode::Kind::object)) {
    for (const JsonNode& item : buttons.members()) pads.add_button(item, item.key(), item.string());
  } else if (buttons.exists()) {
    for (const JsonNode& item : buttons.items())
      pads.add_button(item, item.string(), item.string());
  } else {
    const std::vector<std::string> names = absl::StrSplit(std::string(usual), ' ');
    for (const std::string& name : names) pads.add_button(buttons, name, name);
  }
  for (unsigned pad = 2; pad <= pads.count_; ++pad) {
    for (std::size_t button = 0; button < pads.ids_.size(); ++button) {
      pads.names_.push_back(cat("p", pad, "_", pads.names_[button]));
    }
  }
  return pads;
}

void Pads::add_button(const JsonNode& node, const std::string& name,
                      const std::string& joypad_name) {
  const std::optional<unsigned> id = joypad_id(joypad_name);
  if (!id) {
    const std::vector<std::string> known(kJoypadNames.begin(), kJoypadNames.end());
    return node.fail(cat("not a button of the libretro joypad", suggestion(joypad_name, known)));
  }
  if (std::find(ids_.begin(), ids_.end(), *id) != ids_.end()) return node.fail("is listed twice");
  names_.push_back(name);
  ids_.push_back(*id);
}

std::optional<std::string> Pads::name_for(std::string_view joypad_button) const {
  for (std::size_t index = 0; index < names_.size(); ++index) {
    const std::size_t pad = index / ids_.size() + 1;
    const std::string prefix = pad == 1 ? "" : cat("p", pad, "_");
    if (joypad_button == cat(prefix, kJoypadNames[ids_[index % ids_.size()]])) return names_[index];
  }
  return std::nullopt;
}

PadInput Pads::read_buttons(const JsonNode& list) const {
  PadInput input;
  for (const JsonNode& item : list.items()) {
    const std::size_t index = item.choice(names_);
    if (!ids_.empty()) input.pads[index / ids_.size()] |= 1U << ids_[index % ids_.size()];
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
    args.allow_only({"buttons", "ticks", "frames", "console"});
    press.input = read_buttons(args["buttons"].required());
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

std::vector<Command> Pads::combinations() const {
  std::vector<Command> commands;
  for (std::uint32_t held = 0; held < 1U << names_.size(); ++held) {
    JsonWriter json;
    json.begin_object().key("buttons").begin_array();
    for (std::size_t button = 0; button < names_.size(); ++button) {
      if ((held >> button & 1) != 0) json.value(names_[button]);
    }
    commands.push_back({"press", json.end_array().field("ticks", 1).end_object().take()});
  }
  return commands;
}

}  // namespace lockstep
