#include "traverse/cluster/mpi_cluster.h"

#define OMPI_SKIP_MPICXX 1
#include <mpi.h>

#include <climits>

#include "base/check.h"

namespace lockstep {
namespace {

unsigned size_of(MPI_Comm communicator) {
  int size = 0;
  MPI_Comm_size(communicator, &size);
  return static_cast<unsigned>(size);
}

class MpiCluster final : public Cluster {
 public:
  MpiCluster() : size_(size_of(MPI_COMM_WORLD)) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    neighbours_ = size_of(machine);
    MPI_Comm_free(&machine);
  }

  ~MpiCluster() override {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
  }

  [[nodiscard]] unsigned rank() const override { return static_cast<unsigned>(rank_); }
  [[nodiscard]] unsigned size() const override { return size_; }
  [[nodiscard]] unsigned ranks_on_this_machine() const override { return neighbours_; }

  std::vector<std::string> exchange(std::vector<std::string> outgoing) override {
    std::vector<int> sent;
    for (const std::string& bytes : outgoing) {
      LOCKSTEP_CHECK(bytes.size() <= INT_MAX);
      sent.push_back(static_cast<int>(bytes.size()));
    }
    std::vector<int> received(size_);
    MPI_Alltoall(sent.data(), 1, MPI_INT, received.data(), 1, MPI_INT, MPI_COMM_WORLD);

    std::vector<std::string> incoming(size_);
    std::vector<MPI_Request> requests(std::size_t{2} * size_);
    for (unsigned peer = 0; peer < size_; ++peer) {
      incoming[peer].resize(static_cast<std::size_t>(received[peer]));
      MPI_Irecv(incoming[peer].data(), received[peer], MPI_BYTE, static_cast<int>(peer), 0,
                MPI_COMM_WORLD, &requests[peer]);
      MPI_Isend(outgoing[peer].data(), sent[peer], MPI_BYTE, static_cast<int>(peer), 0,
                MPI_COMM_WORLD, &requests[size_ + peer]);
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    return incoming;
  }

 private:
  int rank_ = 0;
  unsigned size_;
  unsigned neighbours_ = 1;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Cluster>> join_mpi_cluster() {
  int provided = 0;
  if (MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS ||
      provided < MPI_THREAD_FUNNELED) {
    return bad_input("MPI did not start, or does not allow threads");
  }
  return std::unique_ptr<Cluster>(std::make_unique<MpiCluster>());
}

}  // namespace lockstep
