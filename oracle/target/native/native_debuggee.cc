#include "oracle/target/native/native_debuggee.h"

#include <sys/personality.h>

#include <algorithm>
#include <bit>
#include <csignal>

#include "base/cat.h"
#include "base/run_control.h"
#include "base/text.h"
#include "canonical/sha256.h"
#include "oracle/target/loaded_modules.h"

namespace lockstep::native {
namespace {

using target::Auxiliary;
using target::Stop;

// A copy that waits for a thread which it lacks is given up early, since a replay can take over.
constexpr std::chrono::milliseconds kLongestTickWithoutThreads{3000};
constexpr unsigned long kQueryPersonality = 0xFFFFFFFF;
constexpr std::size_t kRandomBytes = 16;

// It waits until it is traced. It sets LD_PRELOAD itself, since the library may not suit a shell.
constexpr char kGate[] =
    R"(read -r _ <&3 || exit; [ -z "$1" ] || export LD_PRELOAD="$1"; shift; exec "$@" 3<&- 4>&-)";

absl::StatusOr<target::RegisterPart> register_part(const std::string& name, std::size_t word_size) {
  std::optional<target::RegisterPart> part =
      target::find_register(name, Thread::register_names(word_size));
  if (!part) return bad_input(cat("the target has no register '", name, "'"));
  part->width = std::min(part->width, word_size);
  return *part;
}

}  // namespace

absl::StatusOr<std::unique_ptr<NativeDebuggee>> NativeDebuggee::start(
    target::LaunchPlan::Prepared prepared, const Settings& settings) {
  auto debuggee = std::make_unique<NativeDebuggee>(settings);
  LOCKSTEP_TRY(debuggee->begin(std::move(prepared)));
  return debuggee;
}

// A killed process can only be collected once its tracer has gone.
NativeDebuggee::~NativeDebuggee() { thread_.reset(); }

absl::Status NativeDebuggee::start_process(ProcessOptions options) {
  std::string preload;
  for (std::string& setting : options.environment) {
    if (setting.starts_with("LD_PRELOAD="))
      preload = std::exchange(setting, "LD_PRELOAD").substr(sizeof "LD_PRELOAD");
  }
  options.command.insert(options.command.begin(), {"/bin/sh", "-c", kGate, "start", preload});
  options.private_channel = true;
  // A child takes its personality from the thread that starts it.
  const auto usual = static_cast<unsigned long>(::personality(kQueryPersonality));
  if (::personality(usual | ADDR_NO_RANDOMIZE) < 0) {
    add_caveat({Caveat::Kind::assumed,
                "this system does not let address randomisation be turned off, so the game must "
                "not depend on its addresses"});
  }
  absl::StatusOr<std::unique_ptr<Process>> process = Process::start(options);
  ::personality(usual);
  LOCKSTEP_ASSIGN(process_, std::move(process));
  return absl::OkStatus();
}

absl::Status NativeDebuggee::begin(target::LaunchPlan::Prepared prepared) {
  home_ = std::move(prepared.home);
  LOCKSTEP_TRY(start_process(std::move(prepared.process)));
  thread_.emplace();
  LOCKSTEP_TRY(perform([&] { return tracer_.seize(process_->id()); }));
  LOCKSTEP_TRY(process_->write("\n", deadline_));
  return perform([&] {
    LOCKSTEP_TRY(tracer_.await_program());
    return prepare_image();
  });
}

absl::Status NativeDebuggee::prepare_image() {
  LOCKSTEP_ASSIGN(const std::string vector, auxiliary_vector());
  entry_point_ = auxiliary_value(vector, Auxiliary::entry_point, *settings_.program).value_or(0);
  hardware_breakpoints_.clear();
  watchpoints_.clear();
  const std::optional<std::uint64_t> random =
      auxiliary_value(vector, Auxiliary::random_bytes, *settings_.program);
  if (!random || !settings_.seed) return absl::OkStatus();
  const auto bytes =
      std::bit_cast<std::array<std::uint8_t, sizeof(Digest)>>(sha256(*settings_.seed));
  return write(*random, std::span(bytes).first(kRandomBytes));
}

void NativeDebuggee::renew_deadline() {
  deadline_ = deadline_in(lacks_threads_ ? std::min(settings_.timeout, kLongestTickWithoutThreads)
                                         : settings_.timeout);
}

absl::Status NativeDebuggee::perform(const Work& work) {
  if (!thread_) return runtime_failure("the target is not running");
  absl::Status status;
  const std::function<void()> job = [&] { status = work(); };
  renew_deadline();
  thread_->begin(job);
  while (!process_->await(thread_->done(), POLLIN, deadline_)) {
    if (std::chrono::steady_clock::now() < deadline_.load() && !PendingRequest::should_abandon())
      continue;
    tracer_.abort();
    break;
  }
  thread_->finish();
  if (!is_runtime_failure(status)) return status;
  thread_.reset();
  return runtime_failure(message_of(status) + process_->kill_and_quote_errors());
}

absl::Status NativeDebuggee::fetch(std::span<BatchedMemory::Block> blocks) {
  tracer_.memory().fetch(blocks);
  return absl::OkStatus();
}

absl::StatusOr<std::uint64_t> NativeDebuggee::read_register(const std::string& name) {
  LOCKSTEP_ASSIGN(const target::RegisterPart part, register_part(name, tracer_.word_size()));
  return tracer_.thread().registers().*Thread::field(part.whole, tracer_.word_size()) &
         UINT64_MAX >> (64 - 8 * part.width);
}

absl::Status NativeDebuggee::write_register(const std::string& name, const NumberType& type,
                                            WideInteger number) {
  LOCKSTEP_ASSIGN(const target::RegisterPart part, register_part(name, tracer_.word_size()));
  if (type.width > part.width)
    return bad_input(cat("the register '", name, "' has only ", counted(part.width, "byte")));
  unsigned long long& stored =
      tracer_.thread().change_registers().*Thread::field(part.whole, tracer_.word_size());
  type.encode(number, {reinterpret_cast<std::uint8_t*>(&stored), type.width});
  return absl::OkStatus();
}

absl::StatusOr<std::string> NativeDebuggee::auxiliary_vector() {
  return read_file(cat("/proc/", tracer_.process(), "/auxv"));
}

absl::StatusOr<std::string> NativeDebuggee::memory_map() {
  return read_file(cat("/proc/", tracer_.process(), "/maps"));
}

bool NativeDebuggee::has_breakpoint(std::uint64_t address) const {
  return std::ranges::binary_search(software_breakpoints_, address) ||
         std::ranges::count(hardware_breakpoints_, address, &target::Watchpoint::address) > 0;
}

absl::Status NativeDebuggee::update_debug_registers() {
  std::vector<target::Watchpoint> all = hardware_breakpoints_;
  all.insert(all.end(), watchpoints_.begin(), watchpoints_.end());
  return tracer_.set_debug_registers(std::move(all));
}

absl::Status NativeDebuggee::set_breakpoints(std::span<const std::uint64_t> addresses) {
  if (!settings_.has_hardware_breakpoints) {
    software_breakpoints_.assign(addresses.begin(), addresses.end());
    return tracer_.set_breakpoints(addresses);
  }
  hardware_breakpoints_.clear();
  for (const std::uint64_t address : addresses)
    hardware_breakpoints_.push_back({target::Watchpoint::Kind::execute, address});
  return update_debug_registers();
}

absl::Status NativeDebuggee::set_watchpoints(std::span<const target::Watchpoint> watchpoints) {
  watchpoints_.assign(watchpoints.begin(), watchpoints.end());
  return update_debug_registers();
}

absl::StatusOr<Stop> NativeDebuggee::resume() {
  LOCKSTEP_ASSIGN(const Stop stop, filter ? filter->resume(*this) : tracer_.resume());
  if (stop.kind == Stop::Kind::new_image) LOCKSTEP_TRY(prepare_image());
  return stop;
}

absl::StatusOr<target::Debuggee::CopyId> NativeDebuggee::copy() {
  const bool lacks_threads = lacks_threads_ || tracer_.threads().size() > 1;
  LOCKSTEP_ASSIGN(Fork fork, fork_program(tracer_, entry_point_));
  copies_[++copies_made_] = {std::move(fork), lacks_threads};
  return copies_made_;
}

absl::Status NativeDebuggee::become(CopyId copy) {
  Copy& chosen = copies_.at(copy);
  lacks_threads_ = chosen.lacks_threads;
  if (lacks_threads_) {
    add_caveat({Caveat::Kind::assumed,
                "a restored copy of the program has only the thread that ticks; \"copies\": 0 "
                "restores by replay instead"});
  }
  return resume_from(chosen.fork, tracer_, entry_point_);
}

void NativeDebuggee::discard(CopyId copy) {
  if (const auto discarded = copies_.extract(copy))
    ::kill(discarded.mapped().fork.process.id(), SIGKILL);
}

void NativeDebuggee::add_caveat(Caveat caveat) {
  if (std::ranges::count(caveats_, caveat) == 0) caveats_.push_back(std::move(caveat));
}

}  // namespace lockstep::native
