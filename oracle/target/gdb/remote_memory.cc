#include "oracle/target/gdb/remote_memory.h"

#include <algorithm>
#include <cstring>

#include "base/cat.h"
#include "base/text.h"
#include "oracle/memory/address.h"

namespace lockstep::gdb {
namespace {

std::string read_request(std::uint64_t address, std::size_t size) {
  return cat("m", hex_number(address), ",", hex_number(size));
}

// An error, "Enn", has an odd length, so it gives no bytes.
std::string bytes_in(std::string_view reply) { return from_hex(reply).value_or(""); }

}  // namespace

absl::StatusOr<bool> RemoteMemory::try_read(std::uint64_t address, std::span<std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const std::size_t wanted = std::min(bytes.size(), target_.transfer_size());
    LOCKSTEP_ASSIGN(const std::string& reply, target_.link().ask(read_request(address, wanted)));
    const std::string got = bytes_in(reply);
    if (got.empty() || got.size() > wanted) return false;
    std::memcpy(bytes.data(), got.data(), got.size());
    bytes = bytes.subspan(got.size());
    address += got.size();
  }
  return true;
}

absl::Status RemoteMemory::read(std::uint64_t address, std::span<std::uint8_t> bytes) {
  LOCKSTEP_ASSIGN(const bool readable, try_read(address, bytes));
  return readable ? absl::OkStatus() : no_memory_at(address);
}

absl::Status RemoteMemory::write(std::uint64_t address, std::span<const std::uint8_t> bytes) {
  const std::string_view data(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  for (std::size_t at = 0; at < data.size(); at += target_.transfer_size()) {
    const std::string_view piece = data.substr(at, target_.transfer_size());
    target_.link().post(
        cat("M", hex_number(address + at), ",", hex_number(piece.size()), ":", to_hex(piece)),
        cat("write to ", address_text(address + at)));
  }
  return absl::OkStatus();
}

absl::Status RemoteMemory::fetch(std::span<BatchedMemory::Block> blocks) {
  std::vector<std::span<BatchedMemory::Block>> runs;
  std::vector<std::string> requests;
  for (std::size_t first = 0, end = 0; first < blocks.size(); first = end) {
    std::size_t size = 0;
    do {
      size += blocks[end++].bytes.size();
    } while (end < blocks.size() && blocks[end].address == blocks[first].address + size &&
             size + blocks[end].bytes.size() <= target_.transfer_size());
    runs.push_back(blocks.subspan(first, end - first));
    requests.push_back(
        read_request(blocks[first].address, std::min(size, target_.transfer_size())));
  }
  LOCKSTEP_ASSIGN(const std::vector<std::string> replies, target_.link().ask_all(requests));
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const std::string got = bytes_in(replies[run]);
    for (BatchedMemory::Block& block : runs[run]) {
      const std::size_t offset = block.address - runs[run].front().address;
      if (offset + block.bytes.size() <= got.size()) {
        std::memcpy(block.bytes.data(), got.data() + offset, block.bytes.size());
        block.readable = true;
      } else {  // The reply was short, or a neighbour is no longer mapped.
        LOCKSTEP_ASSIGN(block.readable, try_read(block.address, block.bytes));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace lockstep::gdb
