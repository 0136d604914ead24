#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "oracle/target/symbols/source_map.h"
#include "oracle/target/symbols/symbols.h"

namespace lockstep::target {

/// A program or a library, with as much as its file says about its code.
struct CodeFile {
  /// At least one, the innermost first: with lines, or else with a symbol, or else bare.
  [[nodiscard]] std::vector<Frame> frames_at(std::uint64_t address) const;

  Module module;
  std::string debug_file;             ///< Empty if it has no debug information.
  std::unique_ptr<SourceMap> source;  ///< Likewise null.
};

/// Reads each file once.
class CodeFiles {
 public:
  /// `debug_file` may be empty. A file that cannot be read has no symbols.
  CodeFile& file(const std::string& path, const std::string& debug_file = "");

 private:
  std::map<std::string, CodeFile> files_;
};

/// Whether the place is in the system's code or in Lockstep's, and so not the game's own.
[[nodiscard]] bool is_library_code(const Frame& frame);

}  // namespace lockstep::target
