#include "oracle/target/symbols/dwarf_types.h"

#include <dwarf.h>

#include "base/cat.h"

namespace lockstep::target {
namespace {

constexpr int kMaxAnonymousDepth = 32;

std::optional<Dwarf_Die> type_entry_of(Dwarf_Die die) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), &type) == nullptr) {
    return std::nullopt;
  }
  return type;
}

std::uint64_t member_offset(Dwarf_Die member) {
  if (const auto offset = unsigned_attribute(member, DW_AT_data_member_location)) return *offset;
  // DWARF 2 has an expression that adds it.
  Dwarf_Attribute attribute;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  const bool has_one =
      dwarf_getlocation(dwarf_attr(&member, DW_AT_data_member_location, &attribute), &operations,
                        &count) == 0 &&
      count == 1;
  return has_one ? operations[0].number : 0;
}

}  // namespace

std::optional<std::uint64_t> unsigned_attribute(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &value) != 0)
    return std::nullopt;
  return value;
}

void for_each_child(Dwarf_Die die, const std::function<void(Dwarf_Die)>& visit) {
  Dwarf_Die child;
  for (int end = dwarf_child(&die, &child); end == 0; end = dwarf_siblingof(&child, &child))
    visit(child);
}

std::string tagged_name(Dwarf_Die die) {
  const char* const name = dwarf_diename(&die);
  const int tag = dwarf_tag(&die);
  if (name == nullptr) return "";
  return cat(tag == DW_TAG_structure_type || tag == DW_TAG_class_type ? "struct "
             : tag == DW_TAG_union_type                               ? "union "
             : tag == DW_TAG_enumeration_type                         ? "enum "
                                                                      : "",
             name);
}

const CType& DwarfTypes::type_of(Dwarf_Die die) {
  const std::optional<Dwarf_Die> entry = type_entry_of(die);
  return entry ? type(*entry) : void_;
}

const CType& DwarfTypes::type(Dwarf_Die die) {
  if (dwarf_peel_type(&die, &die) != 0) return void_;
  if (dwarf_hasattr(&die, DW_AT_declaration) != 0)
    die = definitions_(tagged_name(die)).value_or(die);
  const auto [entry, is_new] = types_.try_emplace(die.addr);
  if (is_new) entry->second = make(die);
  return entry->second;
}

CType DwarfTypes::make(Dwarf_Die die) {
  using enum CType::Kind;
  CType type{.name = tagged_name(die),
             .size = unsigned_attribute(die, DW_AT_byte_size).value_or(0)};
  switch (dwarf_tag(&die)) {
    case DW_TAG_base_type: {
      const std::uint64_t encoding = unsigned_attribute(die, DW_AT_encoding).value_or(0);
      type.kind = encoding == DW_ATE_boolean ? boolean
                  : encoding == DW_ATE_float ? floating
                                             : integer;
      type.is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
      break;
    }
    case DW_TAG_enumeration_type:
      add_enumerators(die, type);
      break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type: {
      Dwarf_Die unit;
      std::uint8_t address_size = 0;
      dwarf_diecu(&die, &unit, &address_size, nullptr);
      type = {pointer, "pointer", address_size, false,
              [this, die]() -> const CType& { return type_of(die); }};
      break;
    }
    case DW_TAG_array_type:
      return make_array(die);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
      if (dwarf_hasattr(&die, DW_AT_declaration) != 0) break;
      type.kind = record;
      add_members(die, 0, 0, type);
      if (type.name.empty()) type.name = "struct";
      break;
    case DW_TAG_subroutine_type:
    case DW_TAG_subprogram:
      type = {function, "function"};
      break;
    default:
      break;
  }
  return type;
}

// One entry holds all the dimensions of `int grid[3][4]`.
CType DwarfTypes::make_array(Dwarf_Die die) {
  std::vector<std::optional<std::uint64_t>> counts;
  for_each_child(die, [&](Dwarf_Die range) {
    const std::optional<std::uint64_t> last = unsigned_attribute(range, DW_AT_upper_bound);
    counts.push_back(last ? *last + 1 : unsigned_attribute(range, DW_AT_count));
  });
  if (counts.empty()) counts.emplace_back();
  const CType* element = &type_of(die);
  for (auto count = counts.rbegin(); count != counts.rend(); ++count) {
    element = &inner_arrays_.emplace_back(
        CType{CType::Kind::array, element->name + "[]", count->value_or(0) * element->size, false,
              [element]() -> const CType& { return *element; }, *count});
  }
  return *element;
}

void DwarfTypes::add_members(Dwarf_Die record, std::uint64_t offset, int depth, CType& type) {
  std::vector<std::pair<Dwarf_Die, std::uint64_t>> nameless;
  for_each_child(record, [&](Dwarf_Die member) {
    const int tag = dwarf_tag(&member);
    if (tag != DW_TAG_member && tag != DW_TAG_inheritance) return;
    if (dwarf_hasattr(&member, DW_AT_declaration) != 0) return;  // A static member.
    std::uint64_t bit = 8 * (offset + member_offset(member));
    const char* const name = dwarf_diename(&member);
    if (name == nullptr) {
      std::optional<Dwarf_Die> inner = type_entry_of(member);
      if (inner && dwarf_peel_type(&*inner, &*inner) == 0) nameless.emplace_back(*inner, bit / 8);
      return;
    }
    const std::uint64_t bits = unsigned_attribute(member, DW_AT_bit_size).value_or(0);
    bit += unsigned_attribute(member, DW_AT_data_bit_offset).value_or(0);
    // Before DWARF 5, a bit field is counted from the top of the number that holds it.
    if (const auto from_top = unsigned_attribute(member, DW_AT_bit_offset)) {
      bit += 8 * unsigned_attribute(member, DW_AT_byte_size).value_or(type_of(member).size) -
             *from_top - bits;
    }
    type.members.push_back({name, [this, member]() -> const CType& { return type_of(member); },
                            bit / 8, static_cast<std::uint8_t>(bit % 8),
                            static_cast<std::uint8_t>(bits)});
  });
  if (depth == kMaxAnonymousDepth) return;
  for (const auto& [inner, at] : nameless) add_members(inner, at, depth + 1, type);
}

void DwarfTypes::add_enumerators(Dwarf_Die die, CType& type) {
  type.kind = CType::Kind::enumeration;
  const CType& underlying = type_of(die);
  type.is_signed = underlying.kind == CType::Kind::none || underlying.is_signed;
  if (type.size == 0) type.size = underlying.size;
  for_each_child(die, [&](Dwarf_Die enumerator) {
    Dwarf_Attribute attribute;
    Dwarf_Sword negative = 0;
    const char* const name = dwarf_diename(&enumerator);
    if (name == nullptr || dwarf_attr(&enumerator, DW_AT_const_value, &attribute) == nullptr)
      return;
    const unsigned form = dwarf_whatform(&attribute);
    const bool has_sign = form == DW_FORM_sdata || form == DW_FORM_implicit_const;
    if (has_sign) dwarf_formsdata(&attribute, &negative);
    type.enumerators.emplace_back(
        has_sign ? WideInteger{negative}
                 : WideInteger{unsigned_attribute(enumerator, DW_AT_const_value).value_or(0)},
        name);
  });
}

}  // namespace lockstep::target
