#include "oracle/target/mappings.h"

#include <sstream>

namespace lockstep::target {

std::vector<Mapping> parse_mappings(const std::string& text) {
  std::vector<Mapping> mappings;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    Mapping mapping;
    char dash = 0;
    std::string rights;
    std::string unused;
    words >> std::hex >> mapping.begin >> dash >> mapping.end >> rights >> mapping.offset >>
        unused >> unused;
    if (!words || rights.size() < 3 || mapping.end <= mapping.begin) continue;
    mapping.is_writable = rights[1] == 'w';
    mapping.is_executable = rights[2] == 'x';
    std::getline(words >> std::ws, mapping.name);
    mappings.push_back(std::move(mapping));
  }
  return mappings;
}

}  // namespace lockstep::target
