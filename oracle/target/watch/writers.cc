#include "oracle/target/watch/writers.h"

#include <algorithm>

#include "base/cat.h"
#include "base/config.h"
#include "base/json_document.h"
#include "base/json_text.h"
#include "oracle/target/symbols/code_files.h"

#if LOCKSTEP_WITH_NATIVE
#include "oracle/target/native/step_recorder.h"
#endif

namespace lockstep::target {
namespace {

class WriterSearch {
 public:
  WriterSearch(Session& session, Inspectable& program, const NextCommand& next, NumberType type)
      : session_(session), program_(program), next_(next), type_(type) {
    const Symbols& symbols = program.profile().symbols;
    if (symbols.debug_file(0) != symbols.module(0).path)
      files_.file(symbols.module(0).path, symbols.debug_file(0));
  }

  absl::StatusOr<WritersResult> run(const std::string& spelling, bool protects_pages) {
    LOCKSTEP_TRY(read_address(spelling));
    bool was_resolved = false;
    for (bool has_played = true; has_played; result_.steps += has_played) {
      LOCKSTEP_ASSIGN(const std::optional<std::uint64_t> address, resolve(spelling));
      was_resolved |= address.has_value();
      LOCKSTEP_ASSIGN(has_played,
                      address ? watch_step(*address, protects_pages) : play_next(session_, next_));
    }
    if (!was_resolved)
      return bad_input(cat("--writers: ", spelling,
                           " was never in memory: it is no value of the profile, or a pointer on "
                           "the way stayed null"));
    for (auto& [instruction, writer] : writers_) result_.writers.push_back(std::move(writer));
    std::ranges::stable_sort(result_.writers, std::greater(), &Writer::writes);
    return std::move(result_);
  }

 private:
  absl::Status read_address(const std::string& spelling) {
    if (spelling.starts_with('/')) return absl::OkStatus();
    LOCKSTEP_ASSIGN(const JsonDocument document,
                    JsonDocument::parse(json_string(spelling), "--writers"));
    address_ = Address::read(document.root(), program_.profile().values.context());
    return document.status();
  }

  absl::StatusOr<std::optional<std::uint64_t>> resolve(const std::string& spelling) {
    Run& run = *program_.run();
    std::optional<std::uint64_t> address;
    const auto find = [&]() -> absl::Status {
      if (address_) {
        address = address_->resolve(run).value_or(std::nullopt);
        return absl::OkStatus();
      }
      ValuePlaces places;
      LOCKSTEP_TRY(program_.profile().values.list_places(run, places));
      if (const auto place = places.scalars.find(spelling); place != places.scalars.end()) {
        address = place->second.first;
        type_ = place->second.second->type();
      }
      return absl::OkStatus();
    };
    LOCKSTEP_TRY(run.debuggee().perform(find));
    return address;
  }

  // Returns the writer's stack if that is still to be filled in.
  std::vector<Frame>* note_write(std::uint64_t instruction, std::span<const std::uint8_t> bytes) {
    Writer& writer = writers_[instruction];
    writer.last_value = static_cast<std::int64_t>(type_.decode(bytes));
    if (writer.writes++ > 0) return nullptr;
    writer.first_step = result_.steps + 1;
    return &writer.stack;
  }

  absl::StatusOr<bool> watch_step(std::uint64_t address, [[maybe_unused]] bool protects_pages) {
#if LOCKSTEP_WITH_NATIVE
    if (auto* const traced = dynamic_cast<native::NativeDebuggee*>(&program_.run()->debuggee())) {
      return watch_traced(*traced, address, protects_pages);
    }
#endif
    return watch_behind_stub(*program_.run(), address);
  }

#if LOCKSTEP_WITH_NATIVE
  absl::StatusOr<bool> watch_traced(native::NativeDebuggee& debuggee, std::uint64_t address,
                                    bool protects_pages) {
    std::shared_ptr<native::StepRecorder> recorder;
    LOCKSTEP_TRY(debuggee.perform([&]() -> absl::Status {
      LOCKSTEP_ASSIGN(recorder,
                      native::StepRecorder::begin(
                          debuggee, {{{address, type_.width}}, protects_pages}, files_, true));
      return absl::OkStatus();
    }));
    LOCKSTEP_ASSIGN(const bool has_played, play_next(session_, next_));
    LOCKSTEP_TRY(debuggee.perform([&] { return recorder->end(debuggee); }));
    const native::StepRecord& record = recorder->record();
    for (const native::StepRecord::Write& write : record.writes) {
      const std::vector<std::uint8_t> bytes(write.after.begin(), write.after.end());
      if (std::vector<Frame>* stack = note_write(write.stack[0], bytes))
        *stack = record.frames(write.stack);
    }
    if (result_.warnings.empty()) result_.warnings = record.limits;
    return has_played;
  }
#endif

  // A stub gives no stack, only the place of the instruction.
  absl::StatusOr<bool> watch_behind_stub(Run& run, std::uint64_t address) {
    const Profile& profile = program_.profile();
    Debuggee& debuggee = run.debuggee();
    run.on_watchpoint = [&](const Stop& /*stop*/) -> absl::StatusOr<bool> {
      LOCKSTEP_ASSIGN(const std::uint64_t after,
                      debuggee.read_register(profile.calls ? profile.calls->counter : "pc"));
      std::vector<std::uint8_t> bytes(type_.width);
      LOCKSTEP_TRY(run.read(address, bytes));
      std::vector<Frame>* const stack = note_write(after, bytes);
      if (stack == nullptr) return false;
      const LoadedModules& modules = run.state().modules;
      const std::optional<std::uint32_t> number = modules.module_at(after - 1);
      *stack = number ? files_.file(profile.symbols.module(*number).path)
                            .frames_at(after - 1 - modules.base(*number).value_or(0))
                      : std::vector{Frame{.offset = after - 1}};
      return false;
    };
    const Watchpoint point{.address = address, .size = type_.width};
    absl::Status status = debuggee.perform([&] { return debuggee.set_watchpoints({&point, 1}); });
    absl::StatusOr<bool> has_played = status.ok() ? play_next(session_, next_) : status;
    run.on_watchpoint = nullptr;
    if (has_played.ok())
      LOCKSTEP_TRY(debuggee.perform([&] { return debuggee.set_watchpoints({}); }));
    return has_played;
  }

  Session& session_;
  Inspectable& program_;
  const NextCommand& next_;
  NumberType type_;
  std::optional<Address> address_;
  CodeFiles files_;
  std::map<std::uint64_t, Writer> writers_;  // By the address of the instruction.
  WritersResult result_;
};

}  // namespace

absl::StatusOr<WritersResult> find_writers(Session& session, Inspectable& program,
                                           const NextCommand& next, const std::string& address,
                                           const MemoryWatchOptions& options, bool protects_pages) {
  LOCKSTEP_ASSIGN(const NumberType type, watched_type(options.type));
  return WriterSearch(session, program, next, type).run(address, protects_pages);
}

}  // namespace lockstep::target
