#pragma once

#include <string>

#include "verify/throughput.h"

namespace lockstep {

[[nodiscard]] std::string throughput_text(const std::string& runtime, const Throughput& rates);
[[nodiscard]] std::string throughput_json(const std::string& runtime, const Throughput& rates);

}  // namespace lockstep
