#include "oracle/target/dos/settings.h"

#include <map>

#include "absl/strings/str_replace.h"
#include "base/cat.h"
#include "base/json_document.h"
#include "oracle/keys.h"
#include "oracle/target/dos/mailbox.h"

namespace lockstep::dos {
namespace {

constexpr std::string_view kConfiguration = R"([sdl]
output=surface
autolock=false
sensitivity={sensitivity}
waitonerror=false
priority=normal,normal
mapperfile={keys}
usescancodes=false
[dosbox]
machine={video}
memsize={memory}
[render]
scaler=none
[cpu]
core=normal
cputype={processor}
cycles=fixed {cycles}
[mixer]
nosound=true
[midi]
mididevice=none
[sblaster]
sbtype={sound}
[joystick]
joysticktype=none
[dos]
xms={xms}
ems={ems}
umb={umb}
keyboardlayout=none
[autoexec]
)";

std::string choice_or_first(const JsonNode& node, std::initializer_list<std::string_view> names) {
  return std::string(names.begin()[node.exists() ? node.choice(names) : 0]);
}

std::string dosbox_key_name(const std::string& name) {
  static const std::map<std::string, std::string> kOthers = {
      {"escape", "esc"},   {"backspace", "bspace"}, {"backquote", "grave"},
      {"shift", "lshift"}, {"ctrl", "lctrl"},       {"alt", "lalt"}};
  if (const auto other = kOthers.find(name); other != kOthers.end()) return other->second;
  return absl::StrReplaceAll(name,
                             {{"keypad_", "kp_"}, {"left_", "l"}, {"right_", "r"}, {"_", ""}});
}

}  // namespace

MachineSettings MachineSettings::read(const JsonNode& node) {
  if (node.exists()) {
    node.allow_only({"cycles", "memory", "processor", "video", "sound", "xms", "ems", "umb"});
  }
  const auto flag = [&](std::string_view key) {
    return node[key].boolean_or(true) ? "true" : "false";
  };
  const std::int64_t megabytes = node["memory"].integer_or(16, 1, 63);
  MachineSettings settings;
  settings.ram_size_ = static_cast<std::uint64_t>(megabytes) << 20;
  settings.has_expanded_memory_ = node["ems"].boolean_or(true);
  settings.configuration_ = absl::StrReplaceAll(
      std::string(kConfiguration),
      {{"{sensitivity}", cat(100 / LOCKSTEP_DOS_MOUSE_STEPS)},
       {"{keys}", kKeyMapFile},
       {"{memory}", cat(megabytes)},
       {"{cycles}", cat(node["cycles"].integer_or(3000, 100, 1'000'000))},
       // The two that prefetch would read an opcode before it is run.
       {"{processor}", choice_or_first(node["processor"],
                                       {"auto", "386", "386_slow", "486_slow", "pentium_slow"})},
       {"{video}", choice_or_first(node["video"], {"svga_s3", "vgaonly", "ega", "cga", "tandy",
                                                   "hercules", "svga_et3000", "svga_et4000",
                                                   "svga_paradise", "vesa_nolfb", "vesa_oldvbe"})},
       {"{sound}",
        choice_or_first(node["sound"], {"sb16", "sb1", "sb2", "sbpro1", "sbpro2", "none"})},
       {"{xms}", flag("xms")},
       {"{ems}", flag("ems")},
       {"{umb}", flag("umb")}});
  return settings;
}

std::string key_map() {
  std::string text;
  for (const KeyboardKey& key : all_keys()) {
    text += cat("key_", dosbox_key_name(key.name), " \"key ", key.symbol, "\"\n");
  }
  return text;
}

}  // namespace lockstep::dos
