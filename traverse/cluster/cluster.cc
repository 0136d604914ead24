#include "traverse/cluster/cluster.h"

#include <cstdlib>

#include "base/config.h"
#include "traverse/cluster/mpi_cluster.h"

namespace lockstep {

absl::StatusOr<std::unique_ptr<Cluster>> Cluster::join() {
  const bool launched =
      std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr || std::getenv("PMIX_RANK") != nullptr;
  if (!launched) return std::make_unique<Cluster>();
#if LOCKSTEP_WITH_MPI
  return join_mpi_cluster();
#else
  return bad_input("this build cannot run under MPI: configure it with -Dmpi=enabled");
#endif
}

std::vector<std::string> Cluster::gather(const std::string& own) {
  return exchange(std::vector<std::string>(size(), own));
}

absl::StatusOr<bool> Cluster::any(const absl::Status& status, bool flag) {
  if (size() == 1) return status.ok() ? absl::StatusOr<bool>(flag) : status;
  const std::string head = {static_cast<char>(flag), static_cast<char>(status.code())};
  absl::Status agreed;
  for (const std::string& vote : gather(head + message_of(status))) {
    flag = flag || vote[0] != 0;
    // A real failure on one rank outranks a request to stop on another.
    if (vote[1] != 0 && (agreed.ok() || absl::IsCancelled(agreed))) {
      agreed = absl::Status(static_cast<absl::StatusCode>(vote[1]), vote.substr(2));
    }
  }
  LOCKSTEP_TRY(agreed);
  return flag;
}

}  // namespace lockstep
