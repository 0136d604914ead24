#include "oracle/target/calling_convention.h"

#include <algorithm>
#include <array>

#include "base/cat.h"

namespace lockstep::target {
namespace {

// The names of one register's low 8, 4, 2 and 1 bytes.
using RegisterFamily = std::array<std::string, 4>;

std::vector<RegisterFamily> make_register_families() {
  std::vector<RegisterFamily> families = {{"rip", "eip"}};
  for (const std::string name : {"ax", "bx", "cx", "dx", "si", "di", "bp", "sp"}) {
    families.push_back(
        {"r" + name, "e" + name, name, (name[1] == 'x' ? name.substr(0, 1) : name) + "l"});
  }
  for (int number = 8; number < 16; ++number) {
    families.push_back(
        {cat("r", number), cat("r", number, "d"), cat("r", number, "w"), cat("r", number, "b")});
  }
  return families;
}

const std::vector<RegisterFamily>& register_families() {
  static const std::vector<RegisterFamily> kFamilies = make_register_families();
  return kFamilies;
}

}  // namespace

CallingConvention CallingConvention::of_linux(std::size_t word_size) {
  if (word_size == 4) return {{.width = 4}, "eip", "esp", "eax"};
  return {{.width = 8}, "rip", "rsp", "rax", {"rdi", "rsi", "rdx", "rcx", "r8", "r9"}};
}

Address CallingConvention::argument(std::size_t number) const {
  if (number <= arguments.size()) return Address::of_variable(arguments[number - 1]);
  return Address::of_variable(stack)
      .plus((number - arguments.size() + spare_words) * word.width)
      .number_at(word);
}

std::optional<RegisterPart> find_register(const std::string& name,
                                          std::span<const std::string> known) {
  const auto is_known = [&](const std::string& other) {
    return std::ranges::count(known, other) > 0;
  };
  if (is_known(name)) return RegisterPart{name};
  for (const RegisterFamily& family : register_families()) {
    const auto* const part = std::ranges::find(family, name);
    const auto* const whole = std::find_if(family.begin(), part, is_known);
    if (!name.empty() && part != family.end() && whole != part) {
      return RegisterPart{*whole, std::size_t{8} >> (part - family.begin())};
    }
  }
  return std::nullopt;
}

std::vector<std::string> register_spellings(std::span<const std::string> known) {
  std::vector<std::string> names(known.begin(), known.end());
  for (const RegisterFamily& family : register_families()) {
    for (const std::string& name : family) {
      if (const auto part = find_register(name, known); part && part->whole != name)
        names.push_back(name);
    }
  }
  return names;
}

}  // namespace lockstep::target
