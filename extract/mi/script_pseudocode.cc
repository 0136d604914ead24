// Turns properly nested jumps into blocks. Any other jump stays a goto, which may enter a block as
// it may in C, so no shape of code is ever forced into a form that changes its meaning.
#include <map>

#include "base/cat.h"
#include "extract/mi/script_text.h"

namespace lockstep::mi {
namespace {

constexpr std::size_t kDeepestBlock = 16;
constexpr std::size_t kMethodIndent = 2;

class BlockWriter {
 public:
  BlockWriter(const std::vector<Statement>& statements,
              const std::set<std::uint16_t>& shared_labels)
      : statements_(statements), shared_labels_(shared_labels) {
    for (std::size_t at = 0; at < statements.size(); ++at) {
      if (statements[at].kind == Statement::Kind::label) places_[statements[at].label] = at;
    }
    write_block(0, statements.size(), kMethodIndent);
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    for (const auto& [indent, line, label] : lines_) {
      if (label && !used_labels_.contains(*label) && !shared_labels_.contains(*label)) continue;
      text.append(2 * indent, ' ').append(line).append("\n");
    }
    return text;
  }

 private:
  struct Line {
    std::size_t indent;
    std::string text;
    std::optional<std::uint16_t> label;
  };

  void add(std::size_t indent, std::string text) {
    lines_.push_back({indent, std::move(text), {}});
  }

  // Where a jump's label stands, if that is from `low` to `high`.
  [[nodiscard]] std::optional<std::size_t> target(const Statement& jump, std::size_t low,
                                                  std::size_t high) const {
    const auto place = places_.find(jump.label);
    if (place == places_.end() || place->second < low || place->second > high) return std::nullopt;
    return place->second;
  }

  // After the block, control goes on at statement `end`.
  void write_block(std::size_t begin, std::size_t end, std::size_t indent) {
    for (std::size_t at = begin; at < end;) {
      const Statement& statement = statements_[at];
      const bool may_open = statement.kind == Statement::Kind::branch && indent < kDeepestBlock;
      if (const auto after = may_open ? target(statement, at + 1, end) : std::nullopt) {
        at = write_skipped_block(at, *after, end, indent);
      } else {
        write_flat(statement, indent);
        ++at;
      }
    }
  }

  // Writes what the branch at `at` skips. Returns the next statement to write.
  std::size_t write_skipped_block(std::size_t at, std::size_t after, std::size_t end,
                                  std::size_t indent) {
    const Statement& branch = statements_[at];
    const Statement& last = statements_[after - 1];
    const bool ends_in_jump = last.kind == Statement::Kind::jump;
    const bool loops = ends_in_jump && at > 0 && target(last, at - 1, at - 1);
    const std::size_t join = ends_in_jump ? target(last, after + 1, end).value_or(after) : after;
    const bool has_else = join > after;
    if (has_else && after == at + 2) {  // The branch only skips a jump.
      add(indent, "if (" + branch.text + ") {");
      write_block(after, join, indent + 1);
    } else {
      add(indent, cat(loops ? "while (" : "if (", branch.opposite_condition, ") {"));
      write_block(at + 1, loops || has_else ? after - 1 : after, indent + 1);
      if (has_else) {
        add(indent, "} else {");
        write_block(after, join, indent + 1);
      }
    }
    add(indent, "}");
    return join;
  }

  void write_flat(const Statement& statement, std::size_t indent) {
    if (statement.kind == Statement::Kind::plain) return add(indent, statement.text);
    const std::string label = label_name(statement.label);
    if (statement.kind == Statement::Kind::label) {
      return lines_.push_back({indent - 1, label + ":", statement.label});
    }
    used_labels_.insert(statement.label);
    const bool is_branch = statement.kind == Statement::Kind::branch;
    add(indent, cat(is_branch ? "if (" + statement.text + ") " : "", "goto ", label, ";"));
  }

  const std::vector<Statement>& statements_;
  const std::set<std::uint16_t>& shared_labels_;
  std::map<std::uint16_t, std::size_t> places_;
  std::set<std::uint16_t> used_labels_;
  std::vector<Line> lines_;
};

// The labels that a jump from another method leads to.
std::set<std::uint16_t> labels_between_methods(const Section& section) {
  std::set<std::uint16_t> labels;
  for (const Method& method : section.methods) {
    for (const Instruction& jump : method.instructions) {
      const std::uint16_t target = jump.words[0];
      if (jump.is_jump() && (target < method.offset || target >= method.end)) labels.insert(target);
    }
  }
  return labels;
}

std::string section_pseudocode(const Section& section) {
  const std::set<std::uint16_t> shared_labels = labels_between_methods(section);
  std::string text = data_listing(section, ";\n");
  for (std::size_t index = 0; index < section.methods.size(); ++index) {
    const Method& method = section.methods[index];
    const auto statements = statements_of(method, section.labels, shared_labels);
    text += cat("\n  method_", index, "() {  // at ", hex_number(method.offset), "\n");
    text += statements.ok() ? BlockWriter(*statements, shared_labels).text()
                            : cat("    // Not decompiled: ", message_of(statements.status()), "\n",
                                  method_listing(section, method, "    "));
    text += "  }\n";
  }
  return text;
}

}  // namespace

std::string decompile(const Script& script) {
  std::string text;
  for (std::size_t number = 0; number < script.sections.size(); ++number) {
    const Section& section = script.sections[number];
    text += cat(number == 0 ? "" : "\n", "object_", number, " {  // at ",
                hex_number(section.file_offset), ", field 0A = ", hex_number(section.field_0a),
                "\n", section_pseudocode(section), "}\n");
  }
  return text;
}

}  // namespace lockstep::mi
