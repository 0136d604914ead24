#include "oracle/target/gdb/registers.h"

#include <algorithm>
#include <array>

#include "base/cat.h"
#include "base/text.h"
#include "oracle/memory/address.h"

namespace lockstep::gdb {
namespace {

constexpr int kMaxIncludeDepth = 4;

std::string attribute_of(std::string_view tag, std::string_view name) {
  for (const char* quote : {"\"", "'"}) {
    const std::string opening = cat(name, "=", quote);
    const std::size_t at = tag.find(opening);
    if (at == std::string_view::npos) continue;
    tag.remove_prefix(at + opening.size());
    return std::string(tag.substr(0, tag.find(quote)));
  }
  return "";
}

std::uint64_t number_attribute(std::string_view tag, std::string_view name, std::uint64_t absent) {
  return static_cast<std::uint64_t>(parse_number(attribute_of(tag, name)).value_or(absent));
}

}  // namespace

absl::Status Registers::read_description(const std::string& annex, int depth) {
  LOCKSTEP_ASSIGN(const std::string& xml, target_.read_object("features", annex));
  for (std::size_t at = xml.find('<'); at != std::string::npos; at = xml.find('<', at)) {
    const std::size_t end = xml.find(xml.compare(at, 4, "<!--") == 0 ? "-->" : ">", at);
    const std::string_view tag = std::string_view(xml).substr(at, end - at);
    if (tag.starts_with("<xi:include") && depth < kMaxIncludeDepth) {
      LOCKSTEP_TRY(read_description(attribute_of(tag, "href"), depth + 1));
    } else if (tag.starts_with("<reg ")) {
      const std::uint64_t next = registers_.empty() ? 0 : registers_.back().number + 1;
      registers_.push_back({attribute_of(tag, "name"), number_attribute(tag, "regnum", next),
                            static_cast<std::uint16_t>(number_attribute(tag, "bitsize", 0)) / 8U});
    }
    at = end;
  }
  return absl::OkStatus();
}

absl::StatusOr<Registers::Register> Registers::find(const std::string& name) {
  if (registers_.empty()) LOCKSTEP_TRY(read_description("target.xml", 0));
  const auto found = std::ranges::find(registers_, name, &Register::name);
  if (found != registers_.end()) return *found;
  std::vector<std::string> names;
  names.reserve(registers_.size());
  for (const Register& known : registers_) names.push_back(known.name);
  return bad_input(cat("the target has no register '", name, "'", suggestion(name, names)));
}

absl::Status Registers::write(const std::string& name, const NumberType& type, WideInteger number) {
  LOCKSTEP_ASSIGN(const Register chosen, find(name));
  if (type.width > chosen.size) {
    return bad_input(cat("the register '", name, "' has only ", counted(chosen.size, "byte")));
  }
  // Not every stub can write one register, but all take the whole set, in the order of numbers.
  std::size_t offset = type.order == NumberType::Order::big ? chosen.size - type.width : 0;
  for (const Register& other : registers_) offset += other.number < chosen.number ? other.size : 0;
  LOCKSTEP_ASSIGN(std::string && all, target_.link().ask("g"));
  if (all.size() < 2 * (offset + type.width)) {
    return runtime_failure(cat("the stub does not give the register '", name, "'"));
  }
  std::ranges::replace(all, 'x', '0');  // Bytes that the stub calls unavailable.
  std::array<std::uint8_t, NumberType::kMaxWidth> bytes{};
  type.encode(number, std::span(bytes).first(type.width));
  const std::string digits = to_hex({reinterpret_cast<const char*>(bytes.data()), type.width});
  target_.link().post("G" + all.replace(2 * offset, digits.size(), digits),
                      cat("write the register '", name, "'"));
  return absl::OkStatus();
}

}  // namespace lockstep::gdb
