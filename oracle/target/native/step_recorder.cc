#include "oracle/target/native/step_recorder.h"

#include <algorithm>
#include <cstring>

#include "base/cat.h"
#include "base/text.h"

namespace lockstep::native {
namespace {

// Each stop costs some tens of microseconds.
constexpr std::uint64_t kMostCallStops = 80'000;
constexpr std::uint64_t kMostIdleWriteStops = 40'000;
constexpr std::uint64_t kMostBytesRecorded = std::uint64_t{256} << 20;

std::uint64_t base_of(const target::Mapping& first, const target::Module& module) {
  return first.begin - (module.low & ~(target::kPageBytes - 1));
}

}  // namespace

std::pair<target::CodeFile*, std::uint64_t> file_at(std::span<const target::Mapping> mappings,
                                                    target::CodeFiles& files,
                                                    std::uint64_t address) {
  auto mapping =
      std::ranges::find_if(mappings, [&](const auto& one) { return one.holds(address); });
  if (mapping == mappings.end() || !mapping->name.starts_with('/')) return {};
  while (mapping != mappings.begin() && std::prev(mapping)->name == mapping->name) --mapping;
  target::CodeFile& file = files.file(mapping->name);
  return {&file, base_of(*mapping, file.module)};
}

std::vector<target::Frame> StepRecord::frames(std::span<const std::uint64_t> stack) const {
  std::vector<target::Frame> all;
  for (const std::uint64_t address : stack) {
    const auto [file, base] = file_at(mappings, *files, address);
    if (file == nullptr) {
      all.push_back({.offset = address});
      continue;
    }
    std::ranges::move(file->frames_at(address - base), std::back_inserter(all));
    if (all.back().function == "main") break;
  }
  return all;
}

absl::StatusOr<std::shared_ptr<StepRecorder>> StepRecorder::begin(NativeDebuggee& debuggee,
                                                                  Plan plan,
                                                                  target::CodeFiles& files,
                                                                  bool has_started) {
  const auto recorder = std::make_shared<StepRecorder>();
  Tracer& tracer = debuggee.tracer();
  recorder->plan_ = std::move(plan);
  recorder->record_.files = &files;
  recorder->thread_ = tracer.thread().id();
  recorder->bytes_.resize(recorder->plan_.ranges.size());
  recorder->read_mappings(tracer);
  recorder->find_functions();
  debuggee.filter = recorder;
  const absl::Status watched = recorder->watch_.begin(
      tracer, recorder->plan_.ranges, recorder->record_.mappings,
      has_started ? debuggee.entry_point() : 0, recorder->plan_.protects_pages);
  if (absl::IsUnavailable(watched)) {
    recorder->record_.limits.push_back(cat("no write was seen, since ", message_of(watched)));
    return recorder;
  }
  LOCKSTEP_TRY(watched);
  if (recorder->watch_.is_partial()) {
    recorder->record_.limits.emplace_back(
        "only as many values were watched as there are debug registers");
  }
  return recorder;
}

absl::Status StepRecorder::end(NativeDebuggee& debuggee) {
  Tracer& tracer = debuggee.tracer();
  note_events(tracer);
  LOCKSTEP_TRY(watch_.end(tracer));
  LOCKSTEP_TRY(tracer.set_breakpoints(debuggee.software_breakpoints()));
  read_mappings(tracer);
  debuggee.filter = nullptr;
  return absl::OkStatus();
}

void StepRecorder::read_mappings(Tracer& tracer) {
  record_.mappings =
      target::parse_mappings(read_file(cat("/proc/", tracer.process(), "/maps")).value_or(""));
  code_mappings_.clear();
  for (const target::Mapping& mapping : record_.mappings) {
    if (mapping.is_executable) code_mappings_ += cat(mapping.begin, mapping.name);
  }
}

void StepRecorder::find_functions() {
  for (target::CodeFile* file : plan_.traced_files) {
    const auto first =
        std::ranges::find(record_.mappings, file->module.path, &target::Mapping::name);
    if (first == record_.mappings.end() || !file->source) continue;
    for (const auto& [name, function] : file->source->functions()) {
      if (!function.entry || !plan_.traced_functions.contains(name) ||
          is_library_code(function.declaration))
        continue;
      // An optimiser's own copy, such as "step.isra.0", takes its arguments in its own way.
      const target::Module::Symbol* const symbol = file->module.symbol_at(*function.entry);
      const bool is_usual = symbol != nullptr && symbol->name.find('.') == std::string::npos;
      const std::uint64_t entry = base_of(*first, file->module) + *function.entry;
      entries_.try_emplace(entry, Traced{&function, file->source.get(), is_usual});
      breakpoints_.insert(entry);
    }
  }
}

std::vector<std::uint64_t> StepRecorder::stack(Tracer& tracer, std::uint64_t behind) {
  std::vector<std::uint64_t> addresses = unwinder_.stack(tracer, code_mappings_, behind);
  const auto is_known = [&](std::uint64_t address) {
    return std::ranges::any_of(record_.mappings,
                               [&](const auto& one) { return one.holds(address); });
  };
  if (std::ranges::all_of(addresses, is_known)) return addresses;
  read_mappings(tracer);
  return unwinder_.stack(tracer, code_mappings_, behind);
}

absl::Status StepRecorder::add_breakpoint(Tracer& tracer, std::uint64_t address) {
  const bool is_there =
      tracer.memory().breakpoints().contains(address) ||
      std::ranges::count(tracer.debug_registers(), address, &target::Watchpoint::address) > 0;
  return is_there ? absl::OkStatus() : tracer.memory().add_breakpoint(address);
}

absl::StatusOr<target::Stop> StepRecorder::resume(NativeDebuggee& debuggee) {
  Tracer& tracer = debuggee.tracer();
  note_events(tracer);
  // Whoever runs the program may have written to it, and replaced its breakpoints.
  for (std::size_t at = 0; at < bytes_.size(); ++at) {
    bytes_[at] = bytes_at(tracer, plan_.ranges[at].address, plan_.ranges[at].size);
  }
  for (const std::uint64_t address : breakpoints_) LOCKSTEP_TRY(add_breakpoint(tracer, address));
  while (true) {
    LOCKSTEP_ASSIGN(const target::Stop stop, tracer.resume());
    if (watch_.has_made(stop)) {
      LOCKSTEP_TRY(note_writes(tracer, stop.address));
      continue;
    }
    if (stop.kind == target::Stop::Kind::new_image) breakpoints_.clear();
    if (stop.kind != target::Stop::Kind::breakpoint) return stop;
    if (breakpoints_.contains(stop.address)) LOCKSTEP_TRY(note_call(debuggee, stop.address));
    if (debuggee.has_breakpoint(stop.address)) return stop;
  }
}

// A call is over once the stack has shrunk past it, which also holds after a longjmp.
void StepRecorder::close_calls(Tracer& tracer, std::uint64_t address) {
  while (!open_calls_.empty() && open_calls_.back().stack < tracer.thread().registers().rsp) {
    const OpenCall& open = open_calls_.back();
    StepRecord::Call& call = record_.calls[open.call];
    if (call.site + 1 == address)
      call.outputs = read_outputs(tracer, *open.traced->signature, call.inputs);
    open_calls_.pop_back();
    ++time_;
  }
}

absl::Status StepRecorder::note_call(NativeDebuggee& debuggee, std::uint64_t address) {
  Tracer& tracer = debuggee.tracer();
  debuggee.renew_deadline();
  if (++call_stops_ == kMostCallStops) {
    record_.limits.push_back(
        cat("only the first ", counted(record_.calls.size() - 1, "call"), " were compared"));
    breakpoints_.clear();
    open_calls_.clear();
    return tracer.set_breakpoints(debuggee.software_breakpoints());
  }
  if (tracer.thread().id() != thread_) return absl::OkStatus();
  close_calls(tracer, address);
  const auto entry = entries_.find(address);
  if (entry == entries_.end()) return absl::OkStatus();
  Traced& traced = entry->second;
  if (!traced.signature) {
    traced.signature = traced.has_usual_arguments ? traced.source->signature(*traced.function)
                                                  : target::SourceMap::Signature();
  }
  const std::uint64_t top = tracer.thread().registers().rsp;
  std::uint64_t return_address = 0;
  std::memcpy(&return_address, bytes_at(tracer, top, tracer.word_size()).data(),
              tracer.word_size());
  const std::size_t caller = open_calls_.empty() ? 0 : open_calls_.back().call;
  record_.calls[caller].callees.push_back(record_.calls.size());
  open_calls_.push_back({record_.calls.size(), top, &traced});
  record_.calls.push_back({traced.function, caller, return_address - 1, time_++,
                           read_inputs(tracer, *traced.signature)});
  // Code that was jumped to has no address to return to, and a breakpoint there would damage data.
  const bool is_code = std::ranges::any_of(record_.mappings, [&](const auto& one) {
    return one.is_executable && one.holds(return_address);
  });
  if (!is_code || !breakpoints_.insert(return_address).second) return absl::OkStatus();
  return add_breakpoint(tracer, return_address);
}

absl::Status StepRecorder::note_writes(Tracer& tracer, std::uint64_t address) {
  std::vector<std::uint64_t> addresses;
  for (std::size_t at = 0; at < bytes_.size(); ++at) {
    const MemoryRange& range = plan_.ranges[at];
    std::string now = bytes_at(tracer, range.address, range.size);
    if (now == bytes_[at] && !range.holds(address)) continue;
    // The stop comes after the instruction.
    if (addresses.empty()) addresses = stack(tracer, 1);
    const bool is_in_call = !open_calls_.empty() && tracer.thread().id() == thread_;
    bytes_kept_ += 2 * now.size();
    record_.writes.push_back({at, std::exchange(bytes_[at], now), now, addresses,
                              is_in_call ? open_calls_.back().call : 0, time_});
  }
  time_ += !addresses.empty();
  write_stops_ += addresses.empty();
  if (record_.writes.size() < plan_.most_writes && write_stops_ < kMostIdleWriteStops &&
      bytes_kept_ < kMostBytesRecorded) {
    return absl::OkStatus();
  }
  record_.limits.push_back(cat("watching ended after ", counted(record_.writes.size(), "write")));
  bytes_.clear();
  return watch_.end(tracer);
}

void StepRecorder::note_events(Tracer& tracer) {
  std::string json = plan_.take_events ? plan_.take_events() : "";
  if (json.size() > 2) record_.events.push_back({std::move(json), stack(tracer, 0)});
}

}  // namespace lockstep::native
