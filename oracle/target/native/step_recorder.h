#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "oracle/target/native/call_values.h"
#include "oracle/target/native/native_debuggee.h"
#include "oracle/target/native/unwinder.h"
#include "oracle/target/native/write_watch.h"
#include "oracle/target/symbols/code_files.h"

namespace lockstep::native {

/// What a program has done while it was recorded. A `time` counts the entries before, of any kind.
struct StepRecord {
  struct Write {
    std::size_t range = 0;
    std::string before;
    std::string after;
    std::vector<std::uint64_t> stack;
    std::size_t call = 0;  ///< The innermost traced one.
    std::uint64_t time = 0;
  };
  struct Call {
    const target::SourceMap::Function* function = nullptr;
    std::size_t caller = 0;
    std::uint64_t site = 0;  ///< An address within the instruction that made it.
    std::uint64_t time = 0;
    std::vector<CallValue> inputs;
    std::vector<CallValue> outputs;  ///< None if it has not returned.
    std::vector<std::size_t> callees;
  };
  /// What hooks have emitted at one stop, as a JSON list.
  struct Events {
    std::string json;
    std::vector<std::uint64_t> stack;
  };

  /// With inlined calls, the innermost first.
  [[nodiscard]] std::vector<target::Frame> frames(std::span<const std::uint64_t> stack) const;

  target::CodeFiles* files = nullptr;
  std::vector<target::Mapping> mappings;
  std::vector<Write> writes;
  std::vector<Call> calls{1};  ///< The first stands for all that was in progress at the start.
  std::vector<Events> events;
  std::vector<std::string> limits;  ///< What it has missed, in words.
};

/// Records the writes to some memory and the calls of some functions, while others run the program.
class StepRecorder final : public NativeDebuggee::StopFilter {
 public:
  struct Plan {
    std::vector<MemoryRange> ranges;
    bool protects_pages = false;
    std::vector<target::CodeFile*> traced_files;
    std::set<std::string> traced_functions;
    std::size_t most_writes = 20'000;
    /// Takes what hooks have emitted so far. May be empty.
    std::function<std::string()> take_events;
  };

  /// It and `end` are for work within the debuggee's perform.
  static absl::StatusOr<std::shared_ptr<StepRecorder>> begin(NativeDebuggee& debuggee, Plan plan,
                                                             target::CodeFiles& files,
                                                             bool has_started);
  absl::Status end(NativeDebuggee& debuggee);

  [[nodiscard]] StepRecord& record() { return record_; }
  absl::StatusOr<target::Stop> resume(NativeDebuggee& debuggee) override;

 private:
  struct Traced {
    const target::SourceMap::Function* function;
    target::SourceMap* source;
    bool has_usual_arguments;
    std::optional<target::SourceMap::Signature> signature;
  };
  struct OpenCall {
    std::size_t call;
    std::uint64_t stack;
    const Traced* traced;
  };

  void read_mappings(Tracer& tracer);
  void find_functions();
  std::vector<std::uint64_t> stack(Tracer& tracer, std::uint64_t behind);
  absl::Status add_breakpoint(Tracer& tracer, std::uint64_t address);
  void close_calls(Tracer& tracer, std::uint64_t address);
  absl::Status note_call(NativeDebuggee& debuggee, std::uint64_t address);
  absl::Status note_writes(Tracer& tracer, std::uint64_t address);
  void note_events(Tracer& tracer);

  Plan plan_;
  StepRecord record_;
  WriteWatch watch_;
  Unwinder unwinder_;
  std::string code_mappings_;
  std::vector<std::string> bytes_;  // Of each range.
  std::map<std::uint64_t, Traced> entries_;
  std::set<std::uint64_t> breakpoints_;
  std::vector<OpenCall> open_calls_;
  pid_t thread_ = 0;
  std::uint64_t time_ = 0;
  std::uint64_t call_stops_ = 0;
  std::uint64_t write_stops_ = 0;
  std::uint64_t bytes_kept_ = 0;
};

/// The file that is mapped at an address, with how far it was moved; null if there is none.
[[nodiscard]] std::pair<target::CodeFile*, std::uint64_t> file_at(
    std::span<const target::Mapping> mappings, target::CodeFiles& files, std::uint64_t address);

}  // namespace lockstep::native
