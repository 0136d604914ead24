#include "traverse/search/memory_plan.h"

#include <algorithm>

#include "base/cat.h"
#include "base/os/host.h"

namespace lockstep {
namespace {

constexpr std::uint64_t kMebibyte = std::uint64_t{1} << 20;
constexpr std::uint64_t kLooseStates = 24;

std::uint64_t default_cap(unsigned ranks_on_this_machine) {
  return usable_memory_bytes() / 5 * 4 / ranks_on_this_machine;
}

}  // namespace

absl::StatusOr<MemoryPlan> plan_memory(const MemoryNeeds& needs) {
  const std::uint64_t cap =
      needs.cap_bytes != 0 ? needs.cap_bytes : default_cap(needs.ranks_on_this_machine);
  // Code that has not run yet, reports, and MPI's own buffers.
  const std::uint64_t fixed = resident_bytes() + (needs.ranks > 1 ? 12 : 3) * kMebibyte;
  // A stack, the smallest message buffers, a batch of successors, and the single states that the
  // game, the audits, the buffers and the findings each hold.
  const std::uint64_t per_worker = kMebibyte / 4 * 3 +
                                   (needs.record_size + 64) * 2 * needs.max_actions +
                                   kLooseStates * std::max(needs.record_size, needs.state_size);
  const std::uint64_t least = fixed + per_worker + kMebibyte;
  if (cap < least) {
    return bad_input(cat("--memory is too low: this search needs ", least / kMebibyte + 4, "M"));
  }

  MemoryPlan plan;
  plan.workers = static_cast<unsigned>(
      std::clamp<std::uint64_t>((cap - fixed) / 2 / per_worker, 1, needs.threads));
  std::uint64_t rest = cap - fixed - plan.workers * per_worker;
  if (needs.is_external) {
    plan.graph_bytes = rest / 4 * 3;
    rest -= plan.graph_bytes;
  }
  plan.table_bytes = rest / 100 * 60;
  plan.exchange_bytes = std::min(rest / 100 * 7, 1024 * kMebibyte);
  plan.array_bytes = rest / 100 * 6;
  return plan;
}

}  // namespace lockstep
