#include "oracle/target/native/call_values.h"

#include <algorithm>
#include <cstring>

namespace lockstep::native {
namespace {

constexpr std::uint64_t kLargestCallValue = 1024;
constexpr std::uint64_t kLargestInRegisters = 16;

bool holds_a_float(const CType& type) {
  if (type.kind == CType::Kind::array) return holds_a_float(type.element());
  return type.kind == CType::Kind::floating ||
         std::ranges::any_of(type.members,
                             [](const auto& member) { return holds_a_float(member.type()); });
}

bool travels_in_memory(const CType& type, std::size_t word_size) {
  return type.kind == CType::Kind::record && (word_size == 4 || type.size > kLargestInRegisters);
}

std::string bytes_of_words(const unsigned long long* words, std::uint64_t size) {
  return {reinterpret_cast<const char*>(words), size};
}

// False unless `bytes` start with a pointer to something small enough.
bool add_pointee(Tracer& tracer, const std::string& name, const CType& type, std::string_view bytes,
                 std::vector<CallValue>& values) {
  if (type.kind != CType::Kind::pointer) return false;
  const CType& pointee = type.element();
  std::uint64_t address = 0;
  std::memcpy(&address, bytes.data(), std::min(bytes.size(), tracer.word_size()));
  if (address == 0 || pointee.size == 0 || pointee.size > kLargestCallValue) return false;
  values.push_back({"*" + name, &pointee, bytes_at(tracer, address, pointee.size), address});
  return true;
}

}  // namespace

std::string bytes_at(Tracer& tracer, std::uint64_t address, std::uint64_t size) {
  std::string bytes(size, '\0');
  tracer.memory()
      .read(address, {reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.size()})
      .IgnoreError();
  return bytes;
}

std::vector<CallValue> read_inputs(Tracer& tracer, const target::SourceMap::Signature& signature) {
  const user_regs_struct& now = tracer.thread().registers();
  const std::size_t word = tracer.word_size();
  const unsigned long long registers[] = {now.rdi, now.rsi, now.rdx, now.rcx, now.r8, now.r9};
  std::span<const unsigned long long> unused(registers, word == 8 ? std::size(registers) : 0);
  std::uint64_t stack = now.rsp + word;
  if (signature.result != nullptr && travels_in_memory(*signature.result, word)) {
    word == 8 ? void(unused = unused.subspan(1)) : void(stack += word);
  }
  std::vector<CallValue> values;
  for (const auto& [name, type] : signature.parameters) {
    if (word == 8 && type->kind == CType::Kind::floating && type->size <= word) continue;
    const bool is_in_memory = travels_in_memory(*type, word);
    // Where the later ones are is then in doubt too.
    if (type->kind == CType::Kind::none || type->size > kLargestCallValue ||
        (word == 8 && !is_in_memory && holds_a_float(*type))) {
      break;
    }
    const std::uint64_t words = (type->size + word - 1) / word;
    if (is_in_memory || words > unused.size()) {
      values.push_back({name, type, bytes_at(tracer, stack, type->size)});
      stack += words * word;
    } else {
      values.push_back({name, type, bytes_of_words(unused.data(), type->size)});
      unused = unused.subspan(words);
    }
    if (!add_pointee(tracer, name, *type, values.back().bytes, values) || name != "this") continue;
    // An object that works on a game often holds only references to it.
    const std::string object = values.back().bytes;
    for (const CType::Member& member : type->element().members) {
      if (member.offset >= object.size()) continue;
      add_pointee(tracer, member.name, member.type(), object.substr(member.offset), values);
    }
  }
  return values;
}

std::vector<CallValue> read_outputs(Tracer& tracer, const target::SourceMap::Signature& signature,
                                    const std::vector<CallValue>& inputs) {
  const user_regs_struct& now = tracer.thread().registers();
  std::vector<CallValue> values;
  const CType* const result = signature.result;
  if (result != nullptr && result->size != 0 && result->size <= kLargestCallValue) {
    const unsigned long long wide[] = {now.rax, now.rdx};
    const unsigned long long narrow = (now.rax & UINT32_MAX) | now.rdx << 32;
    if (travels_in_memory(*result, tracer.word_size())) {
      values.push_back({"its result", result, bytes_at(tracer, now.rax, result->size)});
    } else if (!holds_a_float(*result) && result->size <= 2 * tracer.word_size()) {
      values.push_back({"its result", result,
                        bytes_of_words(tracer.word_size() == 8 ? wide : &narrow, result->size)});
    }
  }
  for (const CallValue& input : inputs) {
    if (input.address == 0) continue;
    values.push_back(
        {input.name, input.type, bytes_at(tracer, input.address, input.type->size), input.address});
  }
  return values;
}

}  // namespace lockstep::native
