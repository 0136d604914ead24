#include "oracle/target/symbols/code_files.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/os/file.h"

namespace lockstep::target {
namespace {

constexpr std::size_t kLargestCodeFile = std::size_t{2} << 30;

std::string readable_name(const std::string& symbol) {
  std::string bare(source_name(symbol));
  const std::unique_ptr<char, void (*)(void*)> name(
      bare.starts_with("_Z") ? abi::__cxa_demangle(bare.c_str(), nullptr, nullptr, nullptr)
                             : nullptr,
      std::free);
  if (!name) return bare;
  const std::string text = name.get();
  return text.substr(0, text.rfind('('));
}

}  // namespace

std::vector<Frame> CodeFile::frames_at(std::uint64_t address) const {
  std::vector<Frame> frames = source ? source->frames_at(address) : std::vector<Frame>();
  if (frames.empty()) {
    const Module::Symbol* const symbol = module.symbol_at(address);
    frames.push_back({symbol != nullptr ? readable_name(symbol->name) : ""});
  }
  for (Frame& frame : frames) {
    frame.module = module.path;
    frame.offset = address;
  }
  return frames;
}

CodeFile& CodeFiles::file(const std::string& path, const std::string& debug_file) {
  std::error_code ignored;
  const std::string real = std::filesystem::weakly_canonical(path, ignored);
  const auto [entry, is_new] = files_.try_emplace(real);
  CodeFile& file = entry->second;
  if (!is_new) return file;
  Symbols symbols;
  symbols.add_module(read_file(real, kLargestCodeFile).value_or(""), real, debug_file)
      .IgnoreError();
  file.module.path = real;
  if (symbols.size() == 0) return file;
  file.module = symbols.module(0);
  // The lines of the C library would cost more time than all the rest, and accuse nobody.
  if (symbols.debug_file(0).empty() || is_library_code({.module = real})) return file;
  file.source = SourceMap::open(symbols.debug_file(0)).value_or(nullptr);
  if (file.source) file.debug_file = symbols.debug_file(0);
  return file;
}

bool is_library_code(const Frame& frame) {
  constexpr std::string_view kModules[] = {"libc.so",   "libc-",    "libm.so",
                                           "libstdc++", "libgcc_s", "ld-linux"};
  constexpr std::string_view kFolders[] = {"/usr/include/", "/usr/lib/", "/usr/local/include/"};
  constexpr std::string_view kOwnFiles[] = {
      "/sim/toolkit/",        "/sim/grid/",         "/sim/simulation.h",
      "/sim/export_game.h",   "/sim/frame.h",       "/sim/game.h",
      "/canonical/field.h",   "/canonical/state.h", "/canonical/struct_field.h",
      "/canonical/reflect.h", "/base/json_text.h",  "/base/json_writer.h"};
  const std::string module = file_name_of(frame.module);
  return frame.function.starts_with("std::") ||
         std::ranges::any_of(kModules, [&](auto name) { return module.starts_with(name); }) ||
         std::ranges::any_of(kFolders,
                             [&](auto folder) { return frame.file.starts_with(folder); }) ||
         std::ranges::any_of(kOwnFiles,
                             [&](auto part) { return frame.file.find(part) != std::string::npos; });
}

}  // namespace lockstep::target
