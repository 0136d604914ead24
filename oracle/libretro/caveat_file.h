#pragma once

#include <map>
#include <string>

#include "base/caveat.h"

namespace lockstep {

/// Carries a run's caveats from the core's process to its parent, in a scratch file that is always
/// up to date. Each has a topic, so that many runs do not repeat one in other words.
class CaveatFile {
 public:
  using ByTopic = std::map<std::string, Caveat>;

  explicit CaveatFile(const std::string& folder) : path_(folder + "/.caveats") {}

  /// An empty text takes the caveat back.
  void set(const std::string& topic, Caveat::Kind kind, const std::string& text);
  /// Adds those of the file whose topics are new.
  void read_into(ByTopic& caveats) const;

 private:
  std::string path_;
  ByTopic caveats_;
};

}  // namespace lockstep
