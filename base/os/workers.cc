#include "base/os/workers.h"

#include <sched.h>

#include <algorithm>
#include <thread>

namespace lockstep {

unsigned available_processors() {
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return std::max(
      1U, known ? static_cast<unsigned>(CPU_COUNT(&allowed)) : std::thread::hardware_concurrency());
}

}  // namespace lockstep
