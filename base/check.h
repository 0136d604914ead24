#pragma once

#include <cstdio>
#include <cstdlib>

namespace lockstep::detail {

[[noreturn, gnu::cold]] inline void check_failed(const char* file, int line, const char* what) {
  std::fprintf(stderr, "%s:%d: broken invariant: %s\n", file, line, what);
  std::abort();
}

}  // namespace lockstep::detail

/// Aborts, in every build type, when the program's own logic is wrong. Never use it on input.
#define LOCKSTEP_CHECK(condition) \
  ((condition) ? void() : ::lockstep::detail::check_failed(__FILE__, __LINE__, #condition))
