#include "base/os/stack.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <mutex>

namespace lockstep {

void reserve_stack(std::size_t bytes) {
  constexpr std::size_t kUsualStackBytes = std::size_t{8} << 20;
  // So little fits in what every thread has to spare.
  if (bytes < kUsualStackBytes / 8) return;
  const std::size_t wanted = kUsualStackBytes + bytes;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (rlimit limit{}; ::getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < wanted) {
    limit.rlim_cur = std::min<rlim_t>(wanted, limit.rlim_max);
    ::setrlimit(RLIMIT_STACK, &limit);
  }
  pthread_attr_t attributes;
  if (::pthread_getattr_default_np(&attributes) != 0) return;
  std::size_t size = 0;
  ::pthread_attr_getstacksize(&attributes, &size);
  ::pthread_attr_setstacksize(&attributes, std::max(size, wanted));
  ::pthread_setattr_default_np(&attributes);
  ::pthread_attr_destroy(&attributes);
}

}  // namespace lockstep
