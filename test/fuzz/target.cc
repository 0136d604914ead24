#include "test/fuzz/target.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/cat.h"
#include "base/check.h"
#include "test/extract/parsers.h"

namespace lockstep::fuzz {
namespace {

// Byte 0 says how many of the next bytes are the other file of a model.
absl::Status import_asset(const parsers::Parser& parser, std::string_view input) {
  if (input.empty()) return bad_input("empty");
  const std::string_view other = input.substr(1, static_cast<std::uint8_t>(input[0]));
  return parsers::run(parser, input.substr(1 + other.size()), other);
}

}  // namespace

Target find_target(const std::string& name) {
  Targets targets;
  add_protocol_targets(targets);
  add_oracle_targets(targets);
  add_record_targets(targets);
  add_sdk_targets(targets);
  for (const parsers::Parser& parser : parsers::kAll) {
    targets.emplace(parser.name, std::bind_front(import_asset, parser));
  }
  LOCKSTEP_CHECK(targets.contains(name) && "there is no such fuzz target");
  return targets[name];
}

std::string as_file(std::string_view bytes, bool is_second) {
  static const int files[] = {memfd_create("input", 0), memfd_create("second", 0)};
  const int file = files[is_second ? 1 : 0];
  LOCKSTEP_CHECK(ftruncate(file, 0) == 0);
  LOCKSTEP_CHECK(pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return cat("/proc/self/fd/", file);
}

std::string_view take_first_part(std::string_view& input) {
  const std::string_view part = input.substr(0, input.find('\0'));
  input.remove_prefix(std::min(part.size() + 1, input.size()));
  return part;
}

}  // namespace lockstep::fuzz
