#include "report/html/page.h"

#include "absl/strings/str_replace.h"
#include "base/embedded.h"
#include "base/os/file.h"

namespace lockstep {

std::span<const EmbeddedFile> page_files();

absl::Status write_page(const std::string& path, const std::string& data) {
  std::string html = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; )"
                     R"(style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Lockstep report</title><style>)";
  html += find_embedded(page_files(), "page.css").value();
  html += R"(</style></head><body><noscript>This report needs JavaScript.</noscript><main></main>
<script id="data" type="application/json">)";
  // With no "<" in it, nothing from a trace can end the element. The scripts set only text.
  html += absl::StrReplaceAll(data, {{"<", "\\u003c"}});
  html += "</script>\n<script>\n'use strict';\n";
  for (const EmbeddedFile& file : page_files()) {
    if (file.name.ends_with(".js")) html += file.bytes;
  }
  return write_file(path, html + "</script></body></html>\n");
}

void write_sections(const std::vector<PageSection>& sections, JsonWriter& json) {
  json.key("sections").begin_array();
  for (const PageSection& section : sections) {
    json.begin_object()
        .field("heading", section.heading)
        .field("lines", section.lines)
        .end_object();
  }
  json.end_array();
}

}  // namespace lockstep
