#include "verify/explain/step_log.h"

#include <algorithm>
#include <cstring>

#include "base/cat.h"
#include "oracle/model/compiled_game.h"
#include "oracle/model/model_replies.h"
#include "oracle/protocol/command_file.h"
#include "verify/explain/model_host.h"

namespace lockstep::explain {
namespace {

using native::StepRecorder;

constexpr std::size_t kMostWatchedValues = 48;
constexpr std::size_t kMostCellsOfElement = 4;
constexpr std::size_t kWordBytes = 8;
constexpr std::size_t kMostStateRanges = 64;
constexpr std::size_t kSmallStateBytes = 32;
constexpr std::size_t kMostRenderedBytes = std::size_t{64} << 20;

const std::string& path_on(std::size_t side, const FieldDifference& field) {
  return side == kActual && !field.actual_path.empty() ? field.actual_path : field.path;
}

// The bytes that a value had, at the address 0.
class FormerBytes final : public Memory {
 public:
  explicit FormerBytes(const std::string& bytes) : bytes_(bytes) {}
  absl::Status read(std::uint64_t /*address*/, std::span<std::uint8_t> bytes) override {
    std::memcpy(bytes.data(), bytes_.data(), std::min(bytes.size(), bytes_.size()));
    return absl::OkStatus();
  }
  absl::Status write(std::uint64_t address, std::span<const std::uint8_t> /*bytes*/) override {
    return no_memory_at(address);
  }

 private:
  const std::string& bytes_;
};

Cell cell_of(std::uint64_t address, const Scalar& scalar) {
  return {address, scalar.type().width, [moved = scalar.at(Address(0))](const std::string& bytes) {
            FormerBytes memory(bytes);
            std::string json;
            if (!moved.append_to(json, memory, {}).ok()) return std::string("null");
            return !moved.is_pointer() ? json : std::string(json == "0" ? "null" : R"("pointer")");
          }};
}

native::NativeDebuggee* traced_debuggee(target::Run* run) {
  return run == nullptr ? nullptr : dynamic_cast<native::NativeDebuggee*>(&run->debuggee());
}

class ProgramWatch {
 public:
  ProgramWatch(Side& side, const WatchRequest& request, target::CodeFiles& files, StepLog& log)
      : side_(side), request_(request), files_(files), log_(log) {}

  absl::Status run() {
    LOCKSTEP_TRY(side_.go_to(request_.last));
    if (traced_debuggee(side_.program()->run()) == nullptr) return absl::OkStatus();
    LOCKSTEP_TRY(find_cells());
    // A copy that misses the program's other threads is replaced on the way, and the record is
    // lost.
    for (int attempt = 0; attempt < 2 && !log_.is_recorded; ++attempt) LOCKSTEP_TRY(record());
    return absl::OkStatus();
  }

 private:
  // An element that only this side has is watched by its first values.
  absl::Status find_cells() {
    LOCKSTEP_ASSIGN(const ValuePlaces places, side_.places());
    for (std::size_t at = 0; at < request_.differences.size() && cells_.size() < kMostWatchedValues;
         ++at) {
      const Difference& difference = request_.differences[at];
      const std::string& path = path_on(request_.side, difference.field);
      // The origin may be one of the fields that diverged.
      const auto is_same = [&](const Difference& other) {
        return path_on(request_.side, other.field) == path;
      };
      if (std::ranges::any_of(request_.differences.first(at), is_same)) continue;
      if (difference.cells[request_.side]) {
        cells_.emplace_back(at, *difference.cells[request_.side]);
      } else if (request_.side == kActual ? difference.field.actual : difference.field.expected) {
        auto place = places.scalars.lower_bound(path);
        for (std::size_t count = 0; count < kMostCellsOfElement && place != places.scalars.end() &&
                                    cat(place->first, "/").starts_with(path + "/");
             ++count, ++place) {
          cells_.emplace_back(at, cell_of(place->second.first, *place->second.second));
        }
      }
    }
    return absl::OkStatus();
  }

  absl::Status begin(target::Run& run, bool has_started) {
    StepRecorder::Plan plan{.protects_pages = request_.protects_pages,
                            .traced_files = log_.code,
                            .traced_functions = request_.traced_functions,
                            .take_events = [&run] { return run.take_events(); }};
    for (const auto& [difference, cell] : cells_) plan.ranges.push_back({cell.address, cell.size});
    LOCKSTEP_ASSIGN(recorder_, StepRecorder::begin(*traced_debuggee(&run), std::move(plan), files_,
                                                   has_started));
    return absl::OkStatus();
  }

  absl::Status record() {
    target::Inspectable& program = *side_.program();
    log_.writes.clear();
    if (request_.first == 0) {
      program.on_start([&](target::Run& run) { return begin(run, false); });
      const absl::Status status = side_.restart();
      program.on_start(nullptr);
      LOCKSTEP_TRY(status);
      take_writes();
    } else {
      LOCKSTEP_TRY(side_.go_to(request_.first - 1));
      LOCKSTEP_TRY(program.run()->debuggee().perform([&] { return begin(*program.run(), true); }));
    }
    for (std::size_t step = std::max<std::size_t>(request_.first, 1); step <= request_.last;
         ++step) {
      LOCKSTEP_TRY(side_.step());
      take_writes();
    }
    side_.spoil();
    native::NativeDebuggee& debuggee = *traced_debuggee(program.run());
    if (debuggee.filter != recorder_) return absl::OkStatus();
    LOCKSTEP_TRY(debuggee.perform([&] { return recorder_->end(debuggee); }));
    log_.record = std::move(recorder_->record());
    log_.is_recorded = true;
    return absl::OkStatus();
  }

  void take_writes() {
    const auto& writes = recorder_->record().writes;
    for (std::size_t at = log_.writes.size(); at < writes.size(); ++at) {
      const auto& [difference, cell] = cells_[writes[at].range];
      log_.writes.push_back({difference, side_.state().tick, cell.json(writes[at].before),
                             cell.json(writes[at].after), at});
    }
  }

  Side& side_;
  const WatchRequest& request_;
  target::CodeFiles& files_;
  StepLog& log_;
  std::vector<std::pair<std::size_t, Cell>> cells_;
  std::shared_ptr<StepRecorder> recorder_;
};

// A model's state has no addresses for its values. So every write to it is recorded, and the model
// itself is asked what the state then says.
class ModelWatch {
 public:
  ModelWatch(Side& side, const WatchRequest& request, target::CodeFiles& files, StepLog& log)
      : side_(side), model_(*side.model()), request_(request), files_(files), log_(log) {}

  absl::Status run() {
    play_here();
    LOCKSTEP_ASSIGN(const std::unique_ptr<native::NativeDebuggee> host, start_host());
    LOCKSTEP_TRY(host->perform([&] { return record(*host); }));
    log_.is_recorded = true;
    return read_values();
  }

 private:
  [[nodiscard]] char* bytes_of(ModelState& state) const { return static_cast<char*>(state.data()); }

  void play_here() {
    const Script& script = side_.script();
    const std::size_t size = model_.state_size();
    std::vector<bool> changes(size / kWordBytes + 1, size <= kSmallStateBytes);
    ModelState state = model_.reset(script.start.seed);
    Tick tick = 0;
    for (std::size_t step = 1; step <= request_.last; ++step) {
      ModelState before = step >= request_.first ? state : ModelState();
      if (step == request_.first) image_ = state;
      tick += play_command(model_, state, script.steps[step - 1]);
      if (step < request_.first) continue;
      ticks_.push_back(tick);
      for (std::size_t at = 0; at < size; ++at) {
        if (bytes_of(before)[at] != bytes_of(state)[at]) changes[at / kWordBytes] = true;
      }
    }
    for (std::size_t at = 0; request_.first > 0 && at < size; at += kWordBytes) {
      if (!changes[at / kWordBytes]) continue;
      const bool goes_on =
          !ranges_.empty() && (ranges_.back().holds(at - 1) || ranges_.size() == kMostStateRanges);
      if (!goes_on) ranges_.push_back({at, 0});
      ranges_.back().size = std::min(size, at + kWordBytes) - ranges_.back().address;
    }
  }

  absl::StatusOr<std::unique_ptr<native::NativeDebuggee>> start_host() {
    const Script& script = side_.script();
    LOCKSTEP_ASSIGN(TemporaryFolder folder, TemporaryFolder::create());
    std::string lines;
    for (const Command& command : std::span(script.steps).first(request_.last))
      lines += command_json(command) + "\n";
    const std::string commands = path_in(folder.path(), "commands");
    LOCKSTEP_TRY(write_file(commands, lines));
    // It is this side that bounds the time, since only it knows how much of it goes to tracing.
    ProcessOptions process{{own_program_path(), "model-host", "--timeout=1d", "--runtime",
                            side_.runtime().spelling(), cat("--seed=", script.start.seed),
                            cat("--first-marked=", request_.first)}};
    if (!lines.empty()) process.command.push_back("--commands=" + commands);
    if (!script.start.scenario.empty())
      process.command.push_back("--scenario=" + script.start.scenario);
    if (!side_.options().media.empty())
      process.command.push_back("--media=" + side_.options().media);
    return native::NativeDebuggee::start(
        {std::move(folder), std::move(process)},
        {&files_.file(own_program_path()).module, side_.options().timeout});
  }

  absl::Status record(native::NativeDebuggee& host) {
    const std::uint64_t marker = host.entry_point() + marker_from_entry_point();
    LOCKSTEP_TRY(host.set_breakpoints({&marker, 1}));
    LOCKSTEP_TRY(host.resume().status());
    LOCKSTEP_ASSIGN(const std::uint64_t state, host.read_register("rdi"));
    StepRecorder::Plan plan{ranges_, request_.protects_pages, log_.code, request_.traced_functions};
    for (native::MemoryRange& range : plan.ranges) range.address += state;
    plan.most_writes = std::clamp<std::size_t>(kMostRenderedBytes / (model_.state_size() + 1), 64,
                                               plan.most_writes);
    LOCKSTEP_ASSIGN(const auto recorder, StepRecorder::begin(host, std::move(plan), files_, true));
    for (std::size_t step = request_.first; step <= request_.last; ++step) {
      host.renew_deadline();
      LOCKSTEP_TRY(host.resume().status());
      if (step > 0)
        write_ticks_.resize(recorder->record().writes.size(), ticks_[step - request_.first]);
    }
    LOCKSTEP_TRY(recorder->end(host));
    log_.record = std::move(recorder->record());
    return absl::OkStatus();
  }

  // Half-way through a change, a state may be one that the model would not write out.
  absl::StatusOr<std::vector<std::string>> watched_values() {
    std::vector<std::uint8_t> packed(model_.packed_size());
    model_.pack(image_, packed.data());
    if (ModelState unpacked; !model_.unpack(packed.data(), unpacked))
      return std::vector<std::string>();
    std::string json;
    LOCKSTEP_TRY(model_.values(image_, json, true));
    std::vector<std::string> values;
    for (const Difference& one :
         request_.differences.first(std::min(request_.differences.size(), kMostWatchedValues))) {
      values.emplace_back(field_at(json, path_on(request_.side, one.field)).value_or("null"));
    }
    return values;
  }

  absl::Status read_values() {
    const auto& writes = log_.record.writes;
    if (writes.empty()) return absl::OkStatus();
    LOCKSTEP_ASSIGN(std::vector<std::string> values, watched_values());
    for (std::size_t at = 0; at < writes.size(); ++at) {
      if (writes[at].before == writes[at].after) continue;
      std::ranges::copy(writes[at].after, bytes_of(image_) + ranges_[writes[at].range].address);
      LOCKSTEP_ASSIGN(std::vector<std::string> now, watched_values());
      for (std::size_t field = 0; field < std::min(now.size(), values.size()); ++field) {
        if (now[field] != values[field])
          log_.writes.push_back({field, write_ticks_[at], values[field], now[field], at});
      }
      if (!now.empty()) values = std::move(now);
    }
    return absl::OkStatus();
  }

  Side& side_;
  const Model& model_;
  const WatchRequest& request_;
  target::CodeFiles& files_;
  StepLog& log_;
  ModelState image_;                         // The state as the record has it so far.
  std::vector<native::MemoryRange> ranges_;  // The parts of it that change, by their offsets.
  std::vector<Tick> ticks_;                  // After each step.
  std::vector<Tick> write_ticks_;
};

}  // namespace

std::vector<target::Frame> StepLog::frames(std::span<const std::uint64_t> stack) const {
  std::vector<target::Frame> all = record.frames(stack);
  if (!is_of_model) return all;
  const std::string& host = record.files->file(own_program_path()).module.path;
  const bool is_built_in = code[0]->module.path == host;
  const auto is_of_host = [&](const target::Frame& frame) {
    return frame.module == host &&
           (!is_built_in || frame.function.find("lockstep::Model::") != std::string::npos ||
            frame.file.ends_with("oracle/model/model.cc"));
  };
  all.erase(std::ranges::find_if(all, is_of_host), all.end());
  return all;
}

std::vector<target::CodeFile*> code_of(const Side& side, target::CodeFiles& files) {
  std::vector<target::CodeFile*> code;
  if (side.model() != nullptr) {
    const std::vector<std::string> paths = side.runtime().compiled()->code_files();
    const bool is_built_in = &files.file(paths[0]) == &files.file(own_program_path());
    for (const std::string& path : std::span(paths).first(is_built_in ? 1 : paths.size()))
      code.push_back(&files.file(path));
  }
  if (side.program() == nullptr || traced_debuggee(side.program()->run()) == nullptr) return code;
  const target::Symbols& symbols = side.program()->profile().symbols;
  for (std::uint32_t number = 0; number < symbols.size(); ++number) {
    const std::string& path = symbols.module(number).path;
    const std::string& debug = symbols.debug_file(number);
    if (number == 0 || (!debug.empty() && !target::is_library_code({.module = path}))) {
      code.push_back(&files.file(path, debug == path ? "" : debug));
    }
  }
  return code;
}

absl::StatusOr<StepLog> watch_steps(Side& side, const WatchRequest& request,
                                    target::CodeFiles& files) {
  StepLog log{.is_of_model = side.model() != nullptr, .code = code_of(side, files)};
  if (log.code.empty()) return log;
  LOCKSTEP_TRY(log.is_of_model ? ModelWatch(side, request, files, log).run()
                               : ProgramWatch(side, request, files, log).run());
  return log;
}

}  // namespace lockstep::explain
