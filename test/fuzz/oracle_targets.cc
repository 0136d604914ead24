// Profiles, what a GDB stub says, symbol tables and movies. None of these starts a program.
#include <array>

#include "oracle/libretro/profile.h"
#include "oracle/target/gdb/registers.h"
#include "oracle/target/gdb/remote_memory.h"
#include "oracle/target/profile.h"
#include "replay/movie/movie.h"
#include "test/fuzz/target.h"

namespace lockstep::fuzz {
namespace {

// 64 KiB in which pointers lead in circles.
class PatternedMemory final : public Memory {
 public:
  absl::Status read(std::uint64_t address, std::span<std::uint8_t> bytes) override {
    if (address > 0xFFFF) return no_memory_at(address);
    for (std::uint8_t& byte : bytes) byte = address++ % 4 == 0 ? address * 29 : 0;
    return {};
  }
  absl::Status write(std::uint64_t /*address*/, std::span<const std::uint8_t> /*bytes*/) override {
    return {};
  }
};

void observe_through(const ValueMap& map) {
  PatternedMemory memory;
  Reply reply;
  map.observe(memory, reply).IgnoreError();
}

absl::Status load_libretro_profile(std::string_view input) {
  LOCKSTEP_ASSIGN(const LibretroProfile profile, LibretroProfile::load(as_file(input)));
  observe_through(profile.map);
  return {};
}

absl::Status load_gdb_profile(std::string_view input) {
  LOCKSTEP_ASSIGN(const auto profile, gdb::Profile::load(as_file(input), ""));
  observe_through(profile->values);
  return {};
}

// Frames each line as a packet with the right checksum, which a fuzzer would seldom hit.
std::string as_packets(std::string_view lines) {
  std::string packets;
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
    std::uint8_t sum = 0;
    for (const char byte : line) sum += static_cast<std::uint8_t>(byte);
    packets += "+$" + std::string(line) + "#" + gdb::hex_number(256 + sum).substr(1);
  }
  return packets;
}

// The lines before a NUL are framed; what follows it goes as it is.
absl::Status debug_through_stub(std::string_view input) {
  std::string script = as_packets(take_first_part(input));
  script += input;
  ScriptedPeer stub(script);
  gdb::RemoteTarget target(stub, {});
  target.link().set_deadline(deadline_in(std::chrono::seconds(10)));
  LOCKSTEP_TRY(target.greet());
  LOCKSTEP_TRY(target.monitor("reset"));
  LOCKSTEP_ASSIGN(const std::uint64_t entry, target.entry_point(4, false));
  LOCKSTEP_TRY(target.run_to({&entry, 1}));
  LOCKSTEP_TRY(gdb::Registers(target).write("eax", {}, 1));
  gdb::RemoteMemory memory(target);
  std::array<std::uint8_t, 6> bytes{};
  LOCKSTEP_TRY(memory.read(0x100, bytes));
  LOCKSTEP_TRY(gdb::SnapshotMemory(memory, 8).read(0x104, bytes));
  return target.run_to({&entry, 1});
}

}  // namespace

void add_oracle_targets(Targets& targets) {
  targets["libretro-profile"] = load_libretro_profile;
  targets["gdb-profile"] = load_gdb_profile;
  targets["gdb-replies"] = debug_through_stub;
  targets["elf"] = [](auto input) { return gdb::ElfSymbols::read(input, "program").status(); };
  targets["movie"] = [](auto input) { return Movie::load(as_file(input)).status(); };
}

}  // namespace lockstep::fuzz
