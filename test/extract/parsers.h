// Each importer from its bytes to its mesh or text, for the sanitized sweep and the fuzzer.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "base/check.h"
#include "extract/lhx/archive.h"
#include "extract/lhx/model_mesh.h"
#include "extract/mi/burp.h"
#include "extract/mi/model.h"
#include "extract/mi/rom.h"
#include "extract/mi/script_text.h"

namespace lockstep::parsers {

inline void check_mesh(const Mesh& mesh) {
  for (const Mesh::Part& part : mesh.parts) {
    for (const Mesh::Primitive& primitive : part.primitives) {
      for (const std::uint32_t index : mesh.indices_of(primitive)) {
        LOCKSTEP_CHECK(index < mesh.vertices.size() && primitive.material < mesh.materials.size());
      }
    }
  }
}

inline absl::Status lhx_pnt(std::string_view pnt_bytes, std::string_view bin_bytes) {
  CheckedReader pnt(pnt_bytes, "pnt", ByteOrder::little);
  CheckedReader bin(bin_bytes, "bin", ByteOrder::little);
  LOCKSTEP_ASSIGN(const auto model, lhx::read_model(pnt, bin));
  for (const auto& level : model.data.levels) {
    check_mesh(lhx::mesh_of(level, {.bar_width = 1, .solid_spheres = false}));
  }
  return absl::OkStatus();
}

inline absl::Status lhx_bin(std::string_view bin_bytes, std::string_view pnt_bytes) {
  return lhx_pnt(pnt_bytes, bin_bytes);
}

inline absl::Status lhx_archive(std::string_view bytes, std::string_view) {
  CheckedReader lib(bytes, "lib", ByteOrder::little);
  LOCKSTEP_ASSIGN(const auto archive, lhx::read_archive(lib));
  for (const lhx::Member& member : archive.data) LOCKSTEP_TRY(member.status);
  return absl::OkStatus();
}

inline absl::Status mi_model(std::string_view bytes, std::string_view) {
  CheckedReader file(bytes, "model", ByteOrder::big);
  LOCKSTEP_ASSIGN(const auto model, mi::read_model(file));
  Mesh mesh = mi::mesh_of(model.data, 0);
  mesh.bake_mirrors();
  check_mesh(mesh);
  return absl::OkStatus();
}

inline absl::Status mi_script(std::string_view bytes, std::string_view) {
  CheckedReader file(bytes, "script", ByteOrder::big);
  LOCKSTEP_ASSIGN(const auto script, mi::read_script(file));
  LOCKSTEP_CHECK(mi::disassemble(script.data).empty() == mi::decompile(script.data).empty());
  return absl::OkStatus();
}

inline absl::Status mi_rom(std::string_view bytes, std::string_view) {
  LOCKSTEP_ASSIGN(const std::string image, mi::z64_image(std::string(bytes), "rom"));
  CheckedReader rom(image, "rom", ByteOrder::big);
  ImportResult result;
  LOCKSTEP_CHECK(mi::read_rom_header(rom, result).title.size() <= 20);
  mi::BurpUnpacker unpacker(rom, 1 << 20);
  for (const mi::BurpArchive& archive : mi::find_archives(rom, result)) {
    for (const mi::BurpEntry& entry : archive.entries) {
      LOCKSTEP_ASSIGN(const std::string asset, unpacker.unpack(entry));
      LOCKSTEP_CHECK(!mi::classify_asset(asset).empty());
    }
  }
  return rom.status();
}

inline absl::Status mi_font(std::string_view bytes, std::string_view) {
  CheckedReader file(bytes, "font", ByteOrder::big);
  LOCKSTEP_CHECK(mi::read_font(file, 0).pixels.size() == (file.size() < 3200 ? 0 : 6400));
  return file.status();
}

struct Parser {
  std::string_view name;
  /// The second argument is the other file of an LHX model.
  absl::Status (*parse)(std::string_view, std::string_view);
};

inline constexpr std::array<Parser, 7> kAll = {{{"lhx-pnt", lhx_pnt},
                                                {"lhx-bin", lhx_bin},
                                                {"lhx-archive", lhx_archive},
                                                {"mi-model", mi_model},
                                                {"mi-script", mi_script},
                                                {"mi-rom", mi_rom},
                                                {"mi-font", mi_font}}};

/// Aborts unless the input is accepted or the refusal names an offset.
inline absl::Status run(const Parser& parser, std::string_view bytes, std::string_view other) {
  // A block of exactly this size, so that a read just past it is caught.
  const std::vector<char> copy(bytes.begin(), bytes.end());
  absl::Status status = parser.parse({copy.data(), copy.size()}, other);
  LOCKSTEP_CHECK(status.ok() || message_of(status).find(": offset 0x") != std::string::npos);
  return status;
}

}  // namespace lockstep::parsers
