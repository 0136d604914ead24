// Times the work on one state of a plug-in, through the calls that Lockstep's commands make, and
// prints seconds a state as JSON. Usage: rates PLUGIN STEPS
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "canonical/diff.h"
#include "oracle/model/compiled_game.h"

namespace lockstep {
namespace {

template <class Work>
double seconds_for(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The same values with their last digit changed, so that a diff must read them all.
std::string with_last_number_changed(std::string values) {
  values[values.find_last_of("0123456789")] ^= 1;
  return values;
}

absl::Status measure(const std::string& plugin, int steps) {
  LOCKSTEP_ASSIGN(const auto game, CompiledGame::open_plugin(plugin, ""));
  LOCKSTEP_ASSIGN(const auto model, game->load(""));
  ModelState state = model->reset(0);
  std::vector<Action> room;
  std::string values;
  double bare = 0;
  double hash = 0;
  double diff = 0;
  for (int step = 0; step < steps; ++step) {
    model->execute(state, model->legal(state, room).back());
    Digest digest;
    hash += seconds_for([&] {
      LOCKSTEP_CHECK(model->values(state, values).ok());
      digest = sha256(values);
    });
    bare += seconds_for([&] { LOCKSTEP_CHECK(sha256(values) == digest); });
    const std::string changed = with_last_number_changed(values);
    diff += seconds_for([&] { LOCKSTEP_CHECK(diff_fields(values, changed).size() == 1); });
  }
  std::printf(R"({"packed_bytes":%zu,"canonical_bytes":%zu,"sha256":%g,"hash":%g,"diff":%g})"
              "\n",
              model->packed_size(), values.size(), bare / steps, hash / steps, diff / steps);
  return absl::OkStatus();
}

}  // namespace
}  // namespace lockstep

int main(int argc, char** argv) {
  const absl::Status status = argc == 3 ? lockstep::measure(argv[1], std::atoi(argv[2]))
                                        : lockstep::bad_input("usage: rates PLUGIN STEPS");
  if (!status.ok()) std::fprintf(stderr, "%s\n", lockstep::message_of(status).c_str());
  return status.ok() ? 0 : 2;
}
