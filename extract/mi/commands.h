#pragma once

#include <cstdint>
#include <string>

#include "extract/mi/burp.h"
#include "extract/shared/extraction.h"
#include "extract/shared/mesh_export.h"

namespace lockstep::mi {

// Each command hands its results to the sink. It returns only an error that stops it as a whole.

struct RomRequest {
  ExtractRequest files;
  std::uint64_t max_asset_bytes = kDefaultMaxAssetBytes;
};
absl::Status extract_rom(const RomRequest& request, const ExtractionSink& sink);

struct ScriptRequest {
  ExtractRequest files;
  bool decompile = false;
};
absl::Status extract_scripts(const ScriptRequest& request, const ExtractionSink& sink);

struct ModelRequest {
  ExtractRequest files;
  MeshExport formats;
  std::uint64_t frame = 0;
  bool bake_mirrors = false;
};
absl::Status extract_models(const ModelRequest& request, const ExtractionSink& sink);

struct FontRequest {
  ExtractRequest files;
  std::uint64_t offset = 0;
};
absl::Status extract_font(const FontRequest& request, const ExtractionSink& sink);

struct SymbolsRequest {
  ExtractRequest files;
  std::string format = "plain";
};
absl::Status extract_symbols(const SymbolsRequest& request, const ExtractionSink& sink);

}  // namespace lockstep::mi
