#include "oracle/libretro/core_options.h"

#include <libretro-common/libretro.h>

#include <algorithm>

#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/text.h"

namespace lockstep {
namespace {

bool is_about_opposites(const std::string& option) {
  return option.ends_with("_up_down_allowed") || option.ends_with("_allow_opposing_directions");
}

const char* choice_among(const std::vector<std::string>& choices,
                         std::initializer_list<std::string_view> wanted) {
  const auto found = std::ranges::find_first_of(choices, wanted);
  return found == choices.end() ? nullptr : found->c_str();
}

const char* choice_for_on(const std::vector<std::string>& choices) {
  return choice_among(choices, {"enabled", "yes"});
}

}  // namespace

// Each reads "Description; default|other|other".
void CoreOptions::declare(const retro_variable* options) {
  for (; options != nullptr && options->key != nullptr; ++options) {
    const absl::string_view text = options->value == nullptr ? "" : options->value;
    const std::size_t end = text.find("; ");
    if (end == absl::string_view::npos) continue;
    choices_[options->key] = absl::StrSplit(text.substr(end + 2), '|');
  }
}

const char* CoreOptions::needed_value(const std::string& name,
                                      const std::vector<std::string>& choices) const {
  const Pads& pads = profile_.pads;
  // They have always reached a Game Boy Advance, since mGBA was never made to read its option.
  const bool wants_opposites = profile_.version >= 2 || profile_.system.name == "gba";
  if (is_about_opposites(name) && wants_opposites) return choice_for_on(choices);
  if (name.ends_with("_enable_multitap_port1") && pads.count() > 2) return choice_for_on(choices);
  const bool has_pointer =
      std::ranges::count(pads.ports(), DeviceKind::pointer, &Pads::Port::kind) > 0;
  if (name == "desmume_pointer_type" && has_pointer) return choice_among(choices, {"touch"});
  return nullptr;
}

const char* CoreOptions::value_of(const std::string& name) const {
  const auto chosen = profile_.options.find(name);
  if (chosen != profile_.options.end()) return chosen->second.value.c_str();
  const auto declared = choices_.find(name);
  if (declared == choices_.end()) return nullptr;
  const char* needed = needed_value(name, declared->second);
  return needed != nullptr ? needed : declared->second.front().c_str();
}

absl::Status CoreOptions::check() const {
  std::vector<std::string> names;
  names.reserve(choices_.size());
  for (const auto& [name, choices] : choices_) names.push_back(name);
  for (const auto& [name, option] : profile_.options) {
    const auto declared = choices_.find(name);
    if (declared == choices_.end()) {
      return bad_input(cat(option.place, ": the core has no such option", suggestion(name, names)));
    }
    const std::vector<std::string>& choices = declared->second;
    if (std::ranges::count(choices, option.value) == 0) {
      return bad_input(
          cat(option.place, ": the core has no such value", suggestion(option.value, choices)));
    }
  }
  return absl::OkStatus();
}

std::optional<std::string> CoreOptions::remedy_for_opposites() const {
  for (const auto& [name, choices] : choices_) {
    const char* on = is_about_opposites(name) ? choice_for_on(choices) : nullptr;
    if (on != nullptr && std::string_view(on) != value_of(name)) {
      return cat(R"("options": {")", name, R"(": ")", on, "\"}");
    }
  }
  return std::nullopt;
}

bool CoreOptions::can_choose_opposites() const {
  return std::ranges::any_of(choices_,
                             [](const auto& option) { return is_about_opposites(option.first); });
}

}  // namespace lockstep
