#include "oracle/target/watch/memory_image.h"

#include "base/cat.h"
#include "oracle/target/mappings.h"

namespace lockstep::target {
namespace {

constexpr std::uint64_t kLargestImage = std::uint64_t{2} << 30;

absl::StatusOr<std::vector<AddressRange>> writable_ranges(Debuggee& debuggee) {
  LOCKSTEP_ASSIGN(const std::string text, debuggee.memory_map());
  std::vector<AddressRange> ranges;
  for (const Mapping& mapping : parse_mappings(text)) {
    if (mapping.is_writable && !mapping.name.starts_with("/dev/"))
      ranges.push_back({mapping.begin, mapping.end - 1});
  }
  if (ranges.empty())
    return bad_input("the stub does not say what memory the target has; name it with --range");
  return ranges;
}

}  // namespace

absl::StatusOr<MemoryImage> read_image(Run& run, std::span<const AddressRange> ranges) {
  MemoryImage image;
  Debuggee& debuggee = run.debuggee();
  const auto read = [&]() -> absl::Status {
    std::vector<AddressRange> wanted(ranges.begin(), ranges.end());
    if (wanted.empty()) {
      LOCKSTEP_ASSIGN(wanted, writable_ranges(debuggee));
    }
    for (const AddressRange& range : wanted) {
      if (image.size() + (range.last - range.first) / kPageBytes > kLargestImage / kPageBytes) {
        return bad_input(cat("that is more than ", kLargestImage >> 30,
                             " GiB of memory; narrow it with --range"));
      }
      for (std::uint64_t page = range.first / kPageBytes; page <= range.last / kPageBytes; ++page) {
        image[page * kPageBytes].resize(kPageBytes);
      }
    }
    std::vector<BatchedMemory::Block> blocks;
    for (auto& [address, bytes] : image) blocks.push_back({address, bytes});
    LOCKSTEP_TRY(debuggee.fetch(blocks));
    for (const BatchedMemory::Block& block : blocks) {
      if (!block.readable) image.erase(block.address);
    }
    return absl::OkStatus();
  };
  LOCKSTEP_TRY(debuggee.perform(read));
  return image;
}

std::string static_address_text(Inspectable& program, std::uint64_t address) {
  const LoadedModules& modules = program.run()->state().modules;
  const std::optional<std::uint32_t> number = modules.module_at(address);
  if (!number) return "";
  const std::string offset = address_text(address - modules.base(*number).value_or(0));
  return *number == 0 ? "$base+" + offset
                      : cat(program.profile().symbols.module(*number).name(), "!", offset);
}

}  // namespace lockstep::target
