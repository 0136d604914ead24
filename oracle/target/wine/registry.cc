#include "oracle/target/wine/registry.h"

#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/json_document.h"
#include "base/text.h"
#include "oracle/memory/address.h"

namespace lockstep::wine {
namespace {

// All but letters and digits become escapes of UTF-16 units. The text is valid UTF-8.
std::string registry_text(std::string_view text) {
  std::string escaped;
  for (std::size_t at = 0; at < text.size();) {
    char32_t code = static_cast<unsigned char>(text[at++]);
    const int more = static_cast<int>(code >= 0xC0) + static_cast<int>(code >= 0xE0) +
                     static_cast<int>(code >= 0xF0);
    if (more > 0) code &= 0x3FU >> more;
    for (int count = 0; count < more && at < text.size(); ++count)
      code = code << 6 | (text[at++] & 0x3F);
    if (code >= 0x10000) {
      escaped += absl::StrFormat("\\x%04x", 0xD7C0 + (code >> 10));
      code = 0xDC00 + (code & 0x3FF);
    }
    const bool is_plain = code < 0x80 && absl::ascii_isalnum(static_cast<unsigned char>(code));
    escaped += is_plain ? std::string(1, static_cast<char>(code))
                        : absl::StrFormat("\\x%04x", std::uint32_t{code});
  }
  return escaped;
}

}  // namespace

Registry Registry::read(const JsonNode& node) {
  Registry registry;
  for (const JsonNode& key : node.members()) {
    const std::size_t root_end = std::min(key.key().find('\\'), key.key().size());
    const std::string root = absl::AsciiStrToUpper(key.key().substr(0, root_end));
    const bool is_users = root == "HKCU" || root == "HKEY_CURRENT_USER";
    if ((!is_users && root != "HKLM" && root != "HKEY_LOCAL_MACHINE") ||
        root_end + 1 >= key.key().size()) {
      key.fail(R"(expected a key below HKCU or HKLM, such as "HKCU\\Software\\Game")");
      continue;
    }
    for (const JsonNode& member : key.members()) {
      Value value{is_users ? "user.reg" : "system.reg", key.key().substr(root_end + 1),
                  member.key()};
      if (member.is(JsonNode::Kind::string)) {
        value.data = target::Template::read(member);
      } else if (member.is(JsonNode::Kind::object)) {
        member.allow_only({"dword", "hex"});
        if (member.members().size() != 1) member.fail(R"(expected one of "dword" and "hex")");
        value.kind = member["hex"].exists() ? Value::Kind::hex : Value::Kind::dword;
        value.data =
            target::Template::read(member[value.kind == Value::Kind::hex ? "hex" : "dword"]);
      } else {
        value.kind = Value::Kind::dword;
        value.data = {cat(member.integer(INT32_MIN, UINT32_MAX)), member.place()};
      }
      registry.values_.push_back(std::move(value));
    }
  }
  return registry;
}

absl::StatusOr<std::string> Registry::Value::entry(const target::Variables& variables) const {
  LOCKSTEP_ASSIGN(std::string text, data.expand(variables));
  const std::string start = cat("\n[", registry_text(key), "]\n",
                                name.empty() ? "@" : cat("\"", registry_text(name), "\""), "=");
  if (kind == Kind::string) return cat(start, "\"", registry_text(text), "\"\n");
  if (kind == Kind::hex) {
    std::erase(text, ' ');
    if (!from_hex(text))
      return bad_input(
          cat(data.place, ": expected pairs of hex digits, found '", excerpt(text, 60), "'"));
    return cat(start, "hex:", absl::StrJoin(absl::StrSplit(text, absl::ByLength(2)), ","), "\n");
  }
  const std::optional<WideInteger> number = parse_number(text);
  if (!number || *number < INT32_MIN || *number > UINT32_MAX) {
    return bad_input(
        cat(data.place, ": expected a 32-bit number, found '", excerpt(text, 60), "'"));
  }
  return cat(start, absl::StrFormat("dword:%08x\n", static_cast<std::uint32_t>(*number)));
}

absl::Status Registry::validate(const target::Variables& variables) const {
  for (const Value& value : values_) LOCKSTEP_TRY(value.entry(variables).status());
  return absl::OkStatus();
}

absl::Status Registry::add_to(const std::string& prefix, const target::Variables& variables) const {
  std::map<std::string, std::string> additions;
  for (const Value& value : values_) {
    LOCKSTEP_ASSIGN(const std::string entry, value.entry(variables));
    additions[path_in(prefix, value.file)] += entry;
  }
  for (const auto& [path, entries] : additions) {
    LOCKSTEP_ASSIGN(const std::string before, read_file(path));
    LOCKSTEP_TRY(write_file(path, before + entries));
  }
  return absl::OkStatus();
}

}  // namespace lockstep::wine
