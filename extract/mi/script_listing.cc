#include "absl/strings/str_format.h"
#include "base/cat.h"
#include "base/text.h"
#include "extract/mi/script_text.h"

namespace lockstep::mi {
namespace {

constexpr std::size_t kRawBytesPerLine = 16;

std::string operand_text(const Instruction& instruction) {
  const auto [first, second] = instruction.words;
  if (instruction.is_jump()) return " " + label_name(first);
  if (instruction.opcode == 0x07) return " " + variable_name(first);
  if (instruction.opcode == 0x08) return cat(" ", first, ", ", variable_name(second));
  std::string text;
  for (const std::uint16_t operand : instruction.operands()) {
    text += (text.empty() ? " " : ", ") + hex_number(operand);
  }
  return text;
}

std::string encoding_text(const Instruction& instruction) {
  std::string text = absl::StrFormat("%02X", instruction.opcode);
  for (const std::uint16_t operand : instruction.operands()) {
    absl::StrAppendFormat(&text, " %02X%02X", operand & 0xFF, operand >> 8);
  }
  return text;
}

}  // namespace

std::string label_name(std::uint16_t offset) { return absl::StrFormat("label_%02X", offset); }

std::string variable_name(std::uint16_t offset) { return absl::StrFormat("var_%02X", offset); }

std::string data_listing(const Section& section, std::string_view line_end) {
  std::string text;
  std::uint16_t offset = section.variables_offset;
  for (const std::uint16_t value : section.variables) {
    text += cat("  variable ", variable_name(offset), " = ", value, line_end);
    offset += 2;
  }
  for (const auto& [key, value] : section.elements) {
    text += cat("  element ", key, " = ", hex_number(value), line_end);
  }
  return text;
}

std::string method_listing(const Section& section, const Method& method, std::string_view indent) {
  std::string text;
  const auto add_line = [&](std::size_t offset, const std::string& bytes,
                            const std::string& meaning) {
    text += indent;
    absl::StrAppendFormat(&text, "  %04X  %-12s  %s\n", offset, bytes, meaning);
  };
  for (const Instruction& instruction : method.instructions) {
    if (section.labels.contains(instruction.offset)) {
      text += cat(indent, label_name(instruction.offset), ":\n");
    }
    add_line(instruction.offset, encoding_text(instruction),
             instruction.mnemonic() + operand_text(instruction));
  }
  const std::string_view rest = method.undecoded;
  for (std::size_t at = 0; at < rest.size(); at += kRawBytesPerLine) {
    add_line(method.end - rest.size() + at, to_hex(rest.substr(at, kRawBytesPerLine)),
             at == 0 ? method.undecoded_reason : "not decoded");
  }
  return text;
}

std::string disassemble(const Script& script) {
  std::string text;
  for (std::size_t number = 0; number < script.sections.size(); ++number) {
    const Section& section = script.sections[number];
    text +=
        cat(number == 0 ? "" : "\n", "object_", number, ":  ; at ", hex_number(section.file_offset),
            ", field 0A = ", hex_number(section.field_0a), "\n", data_listing(section, "\n"));
    for (std::size_t index = 0; index < section.methods.size(); ++index) {
      text +=
          cat("\n  method_", index, ":\n", method_listing(section, section.methods[index], "  "));
    }
  }
  return text;
}

}  // namespace lockstep::mi
