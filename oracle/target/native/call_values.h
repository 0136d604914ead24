#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "oracle/target/native/tracer.h"
#include "oracle/target/symbols/source_map.h"

// The arguments and the result of a call, read where the System V conventions put them. Those that
// travel in vector registers are passed over.
namespace lockstep::native {

struct CallValue {
  std::string name;
  const CType* type = nullptr;
  std::string bytes;
  std::uint64_t address = 0;  ///< Of what a pointer points to; 0 for a value itself.
};

/// At the function's first instruction: each argument, and what each pointer points to.
[[nodiscard]] std::vector<CallValue> read_inputs(Tracer& tracer,
                                                 const target::SourceMap::Signature& signature);

/// Just after its return: the result, and what those pointers point to now.
[[nodiscard]] std::vector<CallValue> read_outputs(Tracer& tracer,
                                                  const target::SourceMap::Signature& signature,
                                                  const std::vector<CallValue>& inputs);

/// Zeros where there is no memory.
[[nodiscard]] std::string bytes_at(Tracer& tracer, std::uint64_t address, std::uint64_t size);

}  // namespace lockstep::native
