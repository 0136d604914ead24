#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "evidence/import_result.h"

namespace lockstep::mi {

inline constexpr std::string_view kScriptMagic = "SOOL";

// Offsets count from the start of the section, as they do in the code, unless said otherwise.

struct Instruction {
  [[nodiscard]] std::span<const std::uint16_t> operands() const;
  [[nodiscard]] bool is_jump() const { return opcode == 0x03 || opcode == 0x04; }
  [[nodiscard]] std::string mnemonic() const;

  std::uint16_t offset = 0;
  std::uint8_t opcode = 0;
  std::array<std::uint16_t, 2> words{};
};

/// The opcodes of native calls are these plus the number of arguments.
inline constexpr std::uint8_t kNativeCall = 0x3C;
inline constexpr std::uint8_t kNativeCallWithResult = 0x50;
inline constexpr std::uint8_t kMaxNativeArguments = 14;

struct Method {
  std::uint16_t offset = 0;
  std::uint16_t end = 0;
  std::vector<Instruction> instructions;
  /// The bytes from the first that cannot be decoded. An unknown opcode's length is unknown, so
  /// nothing after it is taken for an instruction.
  std::string undecoded;
  /// Why there are undecoded bytes.
  std::string undecoded_reason;
  bool has_bad_jump = false;
};

struct Section {
  std::uint32_t file_offset = 0;
  std::uint16_t variables_offset = 0;
  std::uint16_t field_0a = 0;  ///< The sources disagree on its meaning.
  std::vector<std::uint16_t> variables;
  std::vector<std::array<std::uint16_t, 2>> elements;  ///< Key and value.
  std::vector<Method> methods;
  /// The instructions that some jump leads to.
  std::set<std::uint16_t> labels;
};

struct Script {
  std::vector<Section> sections;
};

/// The reader must be big-endian. A bad container is an error; bad code gives a warning.
absl::StatusOr<Imported<Script>> read_script(CheckedReader& file);

void write_json(JsonWriter& json, const Script& script);

}  // namespace lockstep::mi
