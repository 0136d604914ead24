#include "oracle/target/native/process_memory.h"

#include <fcntl.h>
#include <sys/uio.h>

#include <algorithm>
#include <climits>

#include <unistd.h>
#include "base/cat.h"
#include "oracle/memory/address.h"

namespace lockstep::native {
namespace {

constexpr std::uint8_t kTrapInstruction = 0xCC;

}  // namespace

ProcessMemory::ProcessMemory(pid_t id, Breakpoints present)
    : id_(id),
      file_(::open(cat("/proc/", id, "/mem").c_str(), O_RDWR | O_CLOEXEC)),
      breakpoints_(std::move(present)) {}

void ProcessMemory::hide_breakpoints(std::uint64_t address, std::span<std::uint8_t> bytes) const {
  for (auto at = breakpoints_.lower_bound(address);
       at != breakpoints_.end() && at->first - address < bytes.size(); ++at) {
    bytes[at->first - address] = at->second[0];
  }
}

absl::Status ProcessMemory::read(std::uint64_t address, std::span<std::uint8_t> bytes) const {
  const ssize_t count =
      ::pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(address));
  if (count != std::ssize(bytes))
    return no_memory_at(address + static_cast<std::uint64_t>(std::max<ssize_t>(count, 0)));
  hide_breakpoints(address, bytes);
  return absl::OkStatus();
}

bool ProcessMemory::store(std::uint64_t address, std::span<const std::uint8_t> bytes) const {
  return ::pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(address)) ==
         std::ssize(bytes);
}

absl::Status ProcessMemory::write(std::uint64_t address, std::span<const std::uint8_t> bytes) {
  if (!store(address, bytes))
    return runtime_failure(
        cat("cannot write to ", address_text(address), ": there is no memory there"));
  for (auto& [at, instruction] : breakpoints_) {
    for (std::size_t offset = 0; offset < instruction.size(); ++offset) {
      if (at + offset - address < bytes.size()) instruction[offset] = bytes[at + offset - address];
    }
    if (at - address < bytes.size()) static_cast<void>(store(at, {&kTrapInstruction, 1}));
  }
  return absl::OkStatus();
}

// One call reads up to the first block that is not there. Neighbours are asked for as one range,
// since Linux looks up the pages of each range anew.
void ProcessMemory::fetch(std::span<BatchedMemory::Block> blocks) const {
  std::vector<iovec> ours;
  std::vector<iovec> theirs;
  while (!blocks.empty()) {
    const std::span<BatchedMemory::Block> asked =
        blocks.first(std::min<std::size_t>(blocks.size(), IOV_MAX));
    ours.clear();
    theirs.clear();
    std::uint64_t end = 0;
    for (const BatchedMemory::Block& block : asked) {
      ours.push_back({block.bytes.data(), block.bytes.size()});
      if (theirs.empty() || block.address != end)
        theirs.push_back({reinterpret_cast<void*>(block.address), 0});
      theirs.back().iov_len += block.bytes.size();
      end = block.address + block.bytes.size();
    }
    ssize_t left =
        ::process_vm_readv(id_, ours.data(), ours.size(), theirs.data(), theirs.size(), 0);
    std::size_t done = 0;
    for (; done < asked.size() && left >= std::ssize(asked[done].bytes);
         left -= std::ssize(asked[done++].bytes)) {
      asked[done].readable = true;
      hide_breakpoints(asked[done].address, asked[done].bytes);
    }
    // The file also shows pages that the program has protected, and works where that call is
    // barred.
    if (done < asked.size()) {
      asked[done].readable = read(asked[done].address, asked[done].bytes).ok();
      ++done;
    }
    blocks = blocks.subspan(done);
  }
}

absl::Status ProcessMemory::add_breakpoint(std::uint64_t address) {
  Breakpoints::mapped_type instruction{};
  const bool is_there =
      read(address, instruction).ok() || read(address, std::span(instruction).first(1)).ok();
  if (!is_there || !store(address, {&kTrapInstruction, 1})) {
    return runtime_failure(
        cat("cannot set a breakpoint at ", address_text(address),
            ": there is no code there. In a position-independent program, add $base to an offset"));
  }
  breakpoints_[address] = instruction;
  return absl::OkStatus();
}

// Its library may have been unloaded, and the place used for something else.
void ProcessMemory::remove_breakpoint(std::uint64_t address) {
  const auto removed = breakpoints_.extract(address);
  std::uint8_t byte = 0;
  if (removed && read(address, {&byte, 1}).ok() && byte == kTrapInstruction) {
    static_cast<void>(store(address, std::span(removed.mapped()).first(1)));
  }
}

}  // namespace lockstep::native
