#pragma once

#include "traverse/cluster/cluster.h"

namespace lockstep {

/// Starts MPI, which ends with the result. A failure inside MPI aborts every rank.
absl::StatusOr<std::unique_ptr<Cluster>> join_mpi_cluster();

}  // namespace lockstep
