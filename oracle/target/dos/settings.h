#pragma once

#include <cstdint>
#include <string>

namespace lockstep {
class JsonNode;
}

namespace lockstep::dos {

/// A profile's "machine": the settings of DOSBox that a game may need, and that leave it
/// repeatable.
class MachineSettings {
 public:
  static constexpr char kKeyMapFile[] = "keys.map";

  /// A mistake is recorded in the node's document.
  [[nodiscard]] static MachineSettings read(const JsonNode& node);

  [[nodiscard]] std::uint64_t ram_size() const { return ram_size_; }
  [[nodiscard]] bool has_expanded_memory() const { return has_expanded_memory_; }
  /// DOSBox's configuration file, up to where its [autoexec] lines go.
  [[nodiscard]] const std::string& configuration() const { return configuration_; }

 private:
  std::uint64_t ram_size_ = 0;
  bool has_expanded_memory_ = true;
  std::string configuration_;
};

/// DOSBox's mapper file. It has every key, and none of DOSBox's own, such as Ctrl-F9 to quit.
[[nodiscard]] std::string key_map();

}  // namespace lockstep::dos
