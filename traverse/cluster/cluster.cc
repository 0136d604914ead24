#include "traverse/cluster/cluster.h"

#include <cstdlib>

#include "base/config.h"
#include "traverse/cluster/mpi_cluster.h"

namespace lockstep {

absl::StatusOr<std::unique_ptr<Cluster>> Cluster::join() {
  // The launchers of MPICH and of its descendants set this one.
  const char* const other_size = std::getenv("PMI_SIZE");
  const bool launched = std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr ||
                        std::getenv("PMIX_RANK") != nullptr || other_size != nullptr;
  if (!launched) return std::make_unique<Cluster>();
#if LOCKSTEP_WITH_MPI
  LOCKSTEP_ASSIGN(std::unique_ptr<Cluster> cluster, join_mpi_cluster());
  if (other_size == nullptr || other_size == std::to_string(cluster->size())) return cluster;
  return bad_input(
      "the launcher belongs to another MPI than this build's, so each rank would search alone; "
      "use the mpirun of the MPI that Lockstep was built with");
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
