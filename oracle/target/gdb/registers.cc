#include "oracle/target/gdb/registers.h"

#include <algorithm>
#include <array>

#include <pugixml.hpp>
#include "base/cat.h"
#include "base/text.h"
#include "oracle/memory/address.h"
#include "oracle/target/calling_convention.h"

namespace lockstep::gdb {
namespace {

constexpr int kMaxIncludeDepth = 4;

}  // namespace

absl::Status Registers::read_description(const std::string& annex, int depth) {
  LOCKSTEP_ASSIGN(const std::string& xml, target_.read_object("features", annex));
  pugi::xml_document document;
  // A description that is damaged still gives the registers before the damage.
  document.load_buffer(xml.data(), xml.size());
  for (const pugi::xpath_node& found :
       document.select_nodes("/descendant::*[name()='reg' or name()='xi:include']")) {
    const pugi::xml_node node = found.node();
    if (std::string_view(node.name()) == "reg") {
      const std::uint64_t next = registers_.empty() ? 0 : registers_.back().number + 1;
      names_->emplace_back(node.attribute("name").value());
      registers_.push_back({node.attribute("regnum").as_ullong(next),
                            static_cast<std::uint16_t>(node.attribute("bitsize").as_uint()) / 8U});
    } else if (depth < kMaxIncludeDepth) {
      LOCKSTEP_TRY(read_description(node.attribute("href").value(), depth + 1));
    }
  }
  return absl::OkStatus();
}

absl::Status Registers::describe() {
  if (names_) return absl::OkStatus();
  names_.emplace();
  registers_.clear();
  return target_.offers("features") ? read_description("target.xml", 0) : absl::OkStatus();
}

bool Registers::has(const std::string& name) const {
  return names_ && std::ranges::count(*names_, name) > 0;
}

absl::StatusOr<std::string> Registers::counter() {
  LOCKSTEP_TRY(describe());
  for (const char* name : {"rip", "eip", "pc", "PC"}) {
    if (has(name)) return name;
  }
  return "";
}

absl::StatusOr<Registers::Register> Registers::find(const std::string& name) {
  LOCKSTEP_TRY(describe());
  const std::optional<target::RegisterPart> part = target::find_register(name, *names_);
  if (!part)
    return bad_input(cat("the target has no register '", name, "'", suggestion(name, *names_)));
  Register found = registers_[static_cast<std::size_t>(std::ranges::find(*names_, part->whole) -
                                                       names_->begin())];
  found.named_size = std::min(found.size, part->width);
  return found;
}

std::size_t Registers::offset_among_all(const Register& chosen) const {
  std::size_t offset = 0;
  for (const Register& other : registers_) offset += other.number < chosen.number ? other.size : 0;
  return offset;
}

absl::StatusOr<std::string> Registers::bytes_of(const Register& chosen, const std::string& name) {
  std::string digits = target_.expedited(chosen.number).value_or("");
  if (digits.size() != 2 * chosen.size) {
    LOCKSTEP_ASSIGN(const std::string all, target_.link().ask("g"));
    digits = all.substr(std::min(all.size(), 2 * offset_among_all(chosen)), 2 * chosen.size);
  }
  std::ranges::replace(digits, 'x', '0');  // Bytes that the stub calls unavailable.
  const std::string bytes = from_hex(digits).value_or("");
  if (bytes.size() == chosen.size && !bytes.empty()) return bytes;
  return runtime_failure(cat("the stub does not give the register '", name, "'"));
}

absl::StatusOr<std::uint64_t> Registers::read(const std::string& name) {
  LOCKSTEP_ASSIGN(const Register chosen, find(name));
  LOCKSTEP_ASSIGN(const std::string bytes, bytes_of(chosen, name));
  const NumberType type{order_, {}, static_cast<std::uint8_t>(chosen.named_size)};
  const std::size_t low = order_ == NumberType::Order::big ? chosen.size - type.width : 0;
  return static_cast<std::uint64_t>(
      type.decode({reinterpret_cast<const std::uint8_t*>(bytes.data()) + low, type.width}));
}

absl::Status Registers::write(const std::string& name, const NumberType& type, WideInteger number) {
  LOCKSTEP_ASSIGN(const Register chosen, find(name));
  if (type.width > chosen.named_size) {
    return bad_input(
        cat("the register '", name, "' has only ", counted(chosen.named_size, "byte")));
  }
  LOCKSTEP_ASSIGN(std::string bytes, bytes_of(chosen, name));
  const std::size_t low = type.order == NumberType::Order::big ? chosen.size - type.width : 0;
  type.encode(number, {reinterpret_cast<std::uint8_t*>(bytes.data()) + low, type.width});
  target_.forget_expedited();
  // Not every stub can write one register, and mGBA's garbles the whole set.
  LOCKSTEP_ASSIGN(std::string reply,
                  target_.link().ask(cat("P", hex_number(chosen.number), "=", to_hex(bytes))));
  if (reply.empty()) {
    LOCKSTEP_ASSIGN(std::string all, target_.link().ask("g"));
    std::ranges::replace(all, 'x', '0');
    all.replace(std::min(all.size(), 2 * offset_among_all(chosen)), 2 * chosen.size, to_hex(bytes));
    LOCKSTEP_ASSIGN(reply, target_.link().ask("G" + all));
  }
  if (reply == "OK") return absl::OkStatus();
  return runtime_failure(
      cat("the stub would not write the register '", name, "': ", excerpt(reply, 60)));
}

}  // namespace lockstep::gdb
