#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lockstep {

/// Something that a command did not verify. Every output shows it beside the verdict.
struct Caveat {
  enum class Kind : std::uint8_t {
    skipped,      ///< It was not looked at.
    assumed,      ///< It was taken on trust.
    let_through,  ///< It differed or failed, and was excused.
    cut_short,    ///< A limit ended the work.
    swallowed,    ///< An error was survived.
  };

  Kind kind = Kind::skipped;
  std::string text;
  /// If set, the run is unverified at best.
  bool prevents_pass = false;

  bool operator==(const Caveat&) const = default;
};

[[nodiscard]] constexpr std::string_view name_of(Caveat::Kind kind) {
  constexpr std::string_view kNames[] = {"skipped", "assumed", "let_through", "cut_short",
                                         "swallowed"};
  return kNames[static_cast<std::size_t>(kind)];
}

}  // namespace lockstep
