#include "extract/mi/script.h"

#include <algorithm>
#include <numeric>

#include "base/cat.h"
#include "base/text.h"

namespace lockstep::mi {
namespace {

constexpr std::uint16_t kNoOffset = 0xFFFF;
constexpr std::uint64_t kScriptHeaderSize = 12;
constexpr std::uint64_t kSectionHeaderSize = 16;
constexpr std::uint64_t kMostOverlap = 4;

// By opcode. One whose purpose is unknown is named by its number; an undefined one is empty.
constexpr std::array<std::string_view, kNativeCall> kMnemonics = {"exit",
                                                                  "op_01",
                                                                  "return",
                                                                  "jump_if",
                                                                  "jump",
                                                                  "push",
                                                                  "push_06",
                                                                  "load",
                                                                  "load_object",
                                                                  "push_09",
                                                                  "push_pair",
                                                                  "element",
                                                                  "element_keep",
                                                                  "load_element",
                                                                  "op_0E",
                                                                  "op_0F",
                                                                  "set_flag2",
                                                                  "clear_flag2",
                                                                  "op_12",
                                                                  "op_13",
                                                                  "not_positive",
                                                                  "eq",
                                                                  "ne",
                                                                  "and",
                                                                  "or",
                                                                  "sub",
                                                                  "add",
                                                                  "mod",
                                                                  "mul",
                                                                  "div",
                                                                  "lt",
                                                                  "gt",
                                                                  "le",
                                                                  "ge",
                                                                  "negate",
                                                                  "bit_and",
                                                                  "bit_or",
                                                                  "shl",
                                                                  "shr",
                                                                  "",
                                                                  "store",
                                                                  "store_object",
                                                                  "inc",
                                                                  "inc_object",
                                                                  "dec",
                                                                  "dec_object",
                                                                  "op_2E",
                                                                  "add_object",
                                                                  "sub_own",
                                                                  "sub_object",
                                                                  "clear_flag3",
                                                                  "",
                                                                  "set_flag0_clear_flag3",
                                                                  "clear_flags01_of",
                                                                  "set_flag1_of",
                                                                  "maybe_clear_flag3",
                                                                  "maybe_clear_flag3_of",
                                                                  "call",
                                                                  "call_object",
                                                                  "drop"};

bool is_native(std::uint8_t opcode, std::uint8_t first) {
  return opcode >= first && opcode <= first + kMaxNativeArguments;
}

bool is_defined(std::uint8_t opcode) {
  if (opcode < kMnemonics.size()) return !kMnemonics[opcode].empty();
  return is_native(opcode, kNativeCall) || is_native(opcode, kNativeCallWithResult);
}

std::size_t operand_count(std::uint8_t opcode) {
  if (opcode == 0x08 || opcode == 0x0A || opcode == 0x0E) return 2;
  return opcode >= 0x03 && opcode <= 0x09 ? 1 : 0;
}

class SectionReader {
 public:
  SectionReader(CheckedReader& file, ImportResult& result, std::uint32_t start, std::uint64_t end)
      : file_(file), result_(result), start_(start), end_(end), section_{.file_offset = start} {}

  Section read() {
    if (!fits(0, 0, kSectionHeaderSize, "the section header")) return {};
    const std::uint16_t variables = file_.at(start_).u16();
    const std::uint16_t variables_end = file_.u16();
    const std::uint16_t elements = file_.u16();
    const std::uint16_t element_count = file_.u16();
    file_.skip(2);
    section_.field_0a = file_.u16();
    const std::uint16_t code_end = file_.u16();
    read_method_table(file_.u16(), code_end);
    read_variables(variables, variables_end);
    read_elements(elements, element_count);
    for (Method& method : section_.methods) decode(method);
    find_labels();
    return std::move(section_);
  }

  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  // `field` is the header field that gives the range.
  bool fits(std::uint64_t field, std::uint64_t offset, std::uint64_t size, std::string_view what) {
    bytes_read_ += size;
    if (start_ + offset + size > end_) {
      file_.fail(
          start_ + field,
          cat(what, " is out of range: it needs ", hex_number(start_ + offset), " to ",
              hex_number(start_ + offset + size), ", but the script ends at ", hex_number(end_)));
    }
    return file_.ok();
  }

  void read_method_table(std::uint64_t count, std::uint16_t code_end) {
    const std::uint64_t table_end = kSectionHeaderSize + 2 * count;
    if (count == 0 || !fits(0x0E, kSectionHeaderSize, 2 * count, "the method table")) return;
    if (!fits(0x0C, 0, code_end, "the code")) return;
    std::vector<Method>& methods = section_.methods;
    while (methods.size() < count) {
      const std::uint16_t offset = file_.u16();
      if (offset < table_end || offset > code_end) {
        return file_.fail(file_.offset() - 2,
                          cat("expected a method offset from ", hex_number(table_end), " to ",
                              hex_number(code_end), ", found ", hex_number(offset)));
      }
      methods.push_back({.offset = offset, .end = code_end});
    }
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      return std::pair(methods[a].offset, a) < std::pair(methods[b].offset, b);
    });
    if (!std::is_sorted(order.begin(), order.end())) {
      warn(kSectionHeaderSize,
           "the method offsets do not ascend; each method ends at the next above it");
    }
    for (std::size_t at = 1; at < count; ++at)
      methods[order[at - 1]].end = methods[order[at]].offset;
  }

  void read_variables(std::uint16_t offset, std::uint16_t end) {
    section_.variables_offset = offset;
    if (offset == kNoOffset) return;
    if (end < offset || (end - offset) % 2 != 0) {
      return file_.fail(start_ + 2, cat("the variables cannot run from ", hex_number(offset),
                                        " to ", hex_number(end)));
    }
    if (!fits(2, offset, end - offset, "the variable table")) return;
    section_.variables.resize((end - offset) / 2);
    file_.at(start_ + offset);
    for (std::uint16_t& value : section_.variables) value = file_.u16();
  }

  void read_elements(std::uint16_t offset, std::uint64_t count) {
    if (count == 0) return;
    if (offset == kNoOffset) return warn(4, "the section counts elements but has no table of them");
    if (!fits(4, offset, 4 * count, "the element table")) return;
    section_.elements.resize(count);
    file_.at(start_ + offset);
    for (auto& element : section_.elements) element = {file_.u16(), file_.u16()};
  }

  void decode(Method& method) {
    file_.at(start_ + method.offset);
    while (file_.ok() && file_.offset() < start_ + method.end) {
      const auto offset = static_cast<std::uint16_t>(file_.offset() - start_);
      const auto opcode = static_cast<std::uint8_t>(file_.skip(1)[0]);
      const std::size_t operands = operand_count(opcode);
      file_.at(start_ + offset);
      if (!is_defined(opcode) || offset + 1 + 2 * operands > method.end) {
        method.undecoded = file_.skip(method.end - offset);
        method.undecoded_reason = is_defined(opcode) ? "the method ends inside an instruction"
                                                     : "unknown opcode " + hex_number(opcode);
        return warn(offset, method.undecoded_reason + "; the rest of the method is left as bytes");
      }
      Instruction& instruction = method.instructions.emplace_back(Instruction{offset, file_.u8()});
      for (std::size_t at = 0; at < operands; ++at)
        instruction.words[at] = file_.u16(ByteOrder::little);
    }
  }

  void find_labels() {
    std::vector<bool> starts(section_.methods.empty() ? 0 : kNoOffset + 1);
    for (const Method& method : section_.methods) {
      for (const Instruction& instruction : method.instructions) starts[instruction.offset] = true;
    }
    for (Method& method : section_.methods) {
      for (const Instruction& jump : method.instructions) {
        if (!jump.is_jump()) continue;
        if (starts[jump.words[0]]) {
          section_.labels.insert(jump.words[0]);
        } else {
          method.has_bad_jump = true;
          warn(jump.offset, "jump target " + hex_number(jump.words[0]) + " is not an instruction");
        }
      }
    }
  }

  void warn(std::uint64_t offset, const std::string& message) {
    result_.warn(file_, start_ + offset, message);
  }

  CheckedReader& file_;
  ImportResult& result_;
  std::uint64_t start_;
  std::uint64_t end_;
  std::uint64_t bytes_read_ = 0;
  Section section_;
};

}  // namespace

std::span<const std::uint16_t> Instruction::operands() const {
  return {words.data(), operand_count(opcode)};
}

std::string Instruction::mnemonic() const {
  if (opcode < kMnemonics.size()) return std::string(kMnemonics[opcode]);
  return is_native(opcode, kNativeCall) ? cat("native_call", opcode - kNativeCall)
                                        : cat("native_value", opcode - kNativeCallWithResult);
}

absl::StatusOr<Imported<Script>> read_script(CheckedReader& file) {
  ImportResult result{.parser = "mi-script"};
  file.at(0).expect(kScriptMagic, "the signature SOOL");
  const std::uint64_t size = file.u32();
  const std::uint64_t count = file.u16();
  file.bytes(2);
  const std::uint64_t tables_end = kScriptHeaderSize + 8 * count;
  if (size < tables_end || size > file.size()) {
    file.fail(4, cat("expected a size from ", tables_end, " to the file's ", file.size(),
                     ", found ", size));
  }
  if (size < file.size())
    result.warn(file, size, counted(file.size() - size, "trailing byte") + " not understood");
  Script script;
  std::uint64_t bytes_read = 0;
  for (std::uint64_t index = 0; index < count && file.ok(); ++index) {
    const std::uint64_t field = kScriptHeaderSize + 4 * index;
    const std::uint32_t start = file.at(field).u32();
    if (start < kScriptHeaderSize + 4 * count || start >= size) {
      file.fail(field, "section offset " + hex_number(start) + " is out of range");
    }
    SectionReader reader(file, result, start, size);
    script.sections.push_back(reader.read());
    bytes_read += reader.bytes_read();
    if (bytes_read > kMostOverlap * size) file.fail(field, "the sections overlap many times over");
  }
  LOCKSTEP_TRY(result.add_source(file));
  return Imported<Script>{std::move(result), std::move(script)};
}

}  // namespace lockstep::mi
