#pragma once

#include <string>
#include <vector>

#include "base/json_writer.h"
#include "report/html_pages.h"

namespace lockstep {

/// Writes the page that shows `data`, a JSON object that page.js describes.
absl::Status write_page(const std::string& path, const std::string& data);

/// The member "sections".
void write_sections(const std::vector<PageSection>& sections, JsonWriter& json);

}  // namespace lockstep
