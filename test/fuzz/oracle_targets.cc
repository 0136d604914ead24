// Profiles, what a GDB stub says, symbol tables and movies. None of these starts a program.
#include <array>

#include "oracle/libretro/profile.h"
#include "oracle/starter/starting_profile.h"
#include "oracle/symbol_files/symbol_file.h"
#include "oracle/target/gdb/back_end.h"
#include "oracle/target/gdb/stub_debuggee.h"
#include "oracle/target/profile.h"
#include "oracle/target/symbols/pe_file.h"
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
  LOCKSTEP_ASSIGN(const auto profile,
                  target::Profile::load(gdb::make_back_end(), as_file(input), ""));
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
  const target::Module program;
  gdb::StubDebuggee debuggee(stub, {.program = &program, .timeout = std::chrono::seconds(10)});
  LOCKSTEP_TRY(debuggee.begin());
  LOCKSTEP_TRY(debuggee.monitor("reset"));
  LOCKSTEP_TRY(debuggee.auxiliary_vector().status());
  LOCKSTEP_TRY(debuggee.set_breakpoints(std::array{std::uint64_t{0x100}}));
  LOCKSTEP_TRY(debuggee.resume().status());
  LOCKSTEP_TRY(debuggee.write_register("eax", {}, 1));
  std::array<std::uint8_t, 6> bytes{};
  LOCKSTEP_TRY(debuggee.read(0x100, bytes));
  BatchedMemory::Block block{0x104, bytes};
  LOCKSTEP_TRY(debuggee.fetch({&block, 1}));
  return debuggee.resume().status();
}

}  // namespace

void add_oracle_targets(Targets& targets) {
  targets["libretro-profile"] = load_libretro_profile;
  targets["gdb-profile"] = load_gdb_profile;
  targets["gdb-replies"] = debug_through_stub;
  targets["pe"] = [](auto input) {
    LOCKSTEP_TRY(target::Module::read(input, "program").status());
    return target::dwarf_of_pe_file(input, "program").status();
  };
  targets["original"] = [](auto input) {
    return StartingProfile::of(input, "game", "game.json").status();
  };
  targets["elf"] = [](auto input) { return target::Module::read(input, "program").status(); };
  targets["symbols"] = [](auto input) { return SymbolFile::load(as_file(input)).status(); };
  targets["movie"] = [](auto input) { return Movie::load(as_file(input)).status(); };
}

}  // namespace lockstep::fuzz
