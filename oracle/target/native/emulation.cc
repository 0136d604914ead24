#include "oracle/target/native/emulation.h"

#include <bit>
#include <cstring>

namespace lockstep::native {
namespace {

// The bits of a REX prefix.
constexpr unsigned kWideOperand = 8;
constexpr unsigned kHighTarget = 4;
constexpr unsigned kHighSource = 1;

class Instruction {
 public:
  Instruction(const ProcessMemory::Breakpoints::mapped_type& code, std::size_t word_size,
              Thread& thread)
      : code_(code), word_size_(word_size), thread_(thread), registers_(thread.registers()) {
    if (word_size == 8 && (code[0] & 0xF0) == 0x40) prefix_ = code[size_++];
  }

  bool carry_out(ProcessMemory& memory) {
    const std::uint8_t opcode = code_[size_++];
    bool is_done = false;
    if (opcode == 0xF3 && code_[1] == 0x0F && code_[2] == 0x1E &&
        (code_[3] & 0xFE) == 0xFA) {  // endbr
      size_ = 4;
      is_done = true;
    } else if ((opcode & 0xF8) == 0x50) {  // push
      const auto* const pushed =
          reinterpret_cast<const std::uint8_t*>(&numbered(opcode, kHighSource));
      is_done = memory.write(registers_.rsp - word_size_, {pushed, word_size_}).ok();
      registers_.rsp -= word_size_;
    } else if (opcode == 0x8B) {  // mov
      is_done = load((prefix_ & kWideOperand) != 0 ? 8 : 4, memory);
    } else if (opcode == 0x0F && (code_[size_] & 0xFE) == 0xB6) {  // movzx
      is_done = load(1 + (code_[size_++] & 1U), memory);
    }
    registers_.rip += size_;
    if (is_done) thread_.change_registers() = registers_;
    return is_done;
  }

 private:
  unsigned long long& numbered(unsigned bits, unsigned high) {
    constexpr std::size_t kFirstHigh = 10;
    return registers_.*
           Thread::field(
               Thread::register_names(8)[(bits & 7) + ((prefix_ & high) != 0 ? kFirstHigh : 0)], 8);
  }

  // From a register's or the next instruction's address, plus a displacement.
  bool load(std::size_t width, const ProcessMemory& memory) {
    const unsigned operands = code_[size_++];
    const unsigned mode = operands >> 6;
    if (mode == 3 || (operands & 7) == 4) return false;
    const bool has_no_base = mode == 0 && (operands & 7) == 5;
    std::int32_t displacement = mode == 1 ? std::bit_cast<std::int8_t>(code_[size_++]) : 0;
    if (mode == 2 || has_no_base) {
      std::memcpy(&displacement, &code_[size_], sizeof displacement);
      size_ += sizeof displacement;
    }
    const std::uint64_t base = !has_no_base      ? numbered(operands, kHighSource)
                               : word_size_ == 8 ? registers_.rip + size_
                                                 : 0;
    const std::uint64_t address =
        (base + static_cast<std::uint64_t>(displacement)) & UINT64_MAX >> (64 - 8 * word_size_);
    std::uint64_t value = 0;
    if (!memory.read(address, {reinterpret_cast<std::uint8_t*>(&value), width}).ok()) return false;
    numbered(operands >> 3, kHighTarget) = value;
    return true;
  }

  const ProcessMemory::Breakpoints::mapped_type& code_;
  std::size_t word_size_;
  Thread& thread_;
  user_regs_struct registers_;
  unsigned prefix_ = 0;
  std::size_t size_ = 0;
};

}  // namespace

bool emulate(const ProcessMemory::Breakpoints::mapped_type& code, std::size_t word_size,
             Thread& thread, ProcessMemory& memory) {
  return Instruction(code, word_size, thread).carry_out(memory);
}

}  // namespace lockstep::native
