#include "oracle/starter/starting_profile.h"

#include <algorithm>
#include <map>

#include "base/cat.h"
#include "base/config.h"
#include "base/json_text.h"
#include "base/os/file.h"
#include "base/text.h"
#include "canonical/sha256.h"
#include "oracle/memory/address.h"
#include "oracle/starter/file_kind.h"

#if LOCKSTEP_WITH_PROGRAMS
#include "oracle/target/symbols/module.h"
#endif

namespace lockstep {
namespace {

constexpr char kUsualInput[] = R"({"keys": ["left", "right", "up", "down", "space", "enter"]})";

// A profile as a person would lay it out, with one key on each line.
class ProfileDraft {
 public:
  ProfileDraft(std::string_view bytes, const std::string& original, const std::string& path)
      : bytes_(bytes), original_(original), path_(path) {}

  StartingProfile for_console(const FileKind& kind) {
    lines_ = {R"("version": 2)"};
    add("core", json_string(kind.core));
    add("system", json_string(kind.system));
    add("media", pinned());
    if (kind.core == "mednafen_psx" || kind.description.ends_with(" CD")) {
      result_.notes.emplace_back(R"(name the console's BIOS under "system_files")");
    }
    if (kind.system == "n64")
      result_.notes.emplace_back("choose a renderer that needs no OpenGL under \"options\"");
    result_.notes.emplace_back(
        R"(put the addresses that you find under "values" (docs/oracles.md))");
    result_.commands = {cat("lockstep watch ", runtime("libretro:"), " --idle 300")};
    return finish(kind.description);
  }

  StartingProfile for_dos(const FileKind& kind) {
    add("program", pinned());
    add("input", kUsualInput);
    add("values", R"({"$psp:0100": {"address": "$psp:0100", "type": "|u1", "count": 65280}})");
    result_.notes.emplace_back(
        "the values are the program's first 64 KiB; replace them with those that matter "
        "(docs/dos.md)");
    result_.commands = {cat("lockstep watch ", runtime("dos:"), " --random 100")};
    return finish(kind.description);
  }

#if LOCKSTEP_WITH_PROGRAMS
  absl::StatusOr<StartingProfile> for_program() {
    LOCKSTEP_ASSIGN(const target::Module program, target::Module::read(bytes_, original_));
    if (program.is_library)
      return bad_input(original_ + ": this is a library; name the program that loads it");
    if (program.is_managed)
      return bad_input(original_ + ": this is a .NET program, which no runtime plays");
    if (program.is_pe && !program.is_x86)
      return bad_input(original_ + ": this Windows program is not for x86-64 or x86");
    add("program", pinned());
    const std::string scheme = program.is_pe ? "wine:" : program.is_x86 ? "native:" : "gdb:";
    if (program.is_pe) {
      add("input", kUsualInput);
      result_.notes.emplace_back("the first run makes Wine's prefix, which takes a while");
    } else {
      add_linux_keys(program);
    }
    add_memory(program);
    if (program.has_debug_information) {
      result_.notes.emplace_back(
          R"(it has debug information, so name values in C, as in "x": {"c": "player.x"})");
    }
    result_.commands = {cat("lockstep watch ", runtime(scheme), " --random 100")};
    return finish(
        cat("a ", 8 * program.word_size, "-bit ", program.is_pe ? "Windows" : "Linux", " program"));
  }
#endif

 private:
#if LOCKSTEP_WITH_PROGRAMS
  void add_linux_keys(const target::Module& program) {
    if (!program.is_x86) {
      add("start", cat("[", json_string("qemu-" + processor_name(program)),
                       R"(, "-g", "${home}/gdb", "${program}"])"));
      add("connect", R"("unix:${home}/gdb")");
    } else if (!program.interpreter.empty()) {
      add("clock", R"("virtual")");
    }
    if (mentions("SDL_Init"))
      add("environment", R"({"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"})");
    // Most games call one of these once a frame or a turn.
    for (const char* name :
         {"SDL_RenderPresent", "SDL_GL_SwapWindow", "SDL_Flip", "SDL_UpdateWindowSurface",
          "glfwSwapBuffers", "glXSwapBuffers", "wgetch", "nanosleep", "usleep"}) {
      if (!program.is_x86 || !mentions(name)) continue;
      add("tick", json_string(name));
      result_.notes.push_back(
          cat("the tick is a guess, ", name, "; the game's own update function is better"));
      return;
    }
    add("tick", json_string(place_in(program, program.entry_point)));
    result_.notes.emplace_back(R"(first set "tick" to a function that the game calls once a tick)");
  }

  // As QEMU spells it.
  [[nodiscard]] std::string processor_name(const target::Module& program) const {
    const std::string width = program.word_size == 8 ? "64" : "";
    const std::map<std::uint64_t, std::string> names = {
        {4, "m68k"},      {8, cat("mips", width, program.big_endian ? "" : "el")},
        {20, "ppc"},      {21, program.big_endian ? "ppc64" : "ppc64le"},
        {22, "s390x"},    {40, "arm"},
        {183, "aarch64"}, {243, cat("riscv", 8 * program.word_size)}};
    const auto found = names.find(target::word_at(bytes_, 18, 2, program.big_endian));
    return found != names.end() ? found->second : "PROCESSOR";
  }

  [[nodiscard]] bool mentions(std::string_view symbol) const {
    return bytes_.find(cat(std::string(1, '\0'), symbol, std::string(1, '\0'))) !=
           std::string::npos;
  }

  static std::string place_in(const target::Module& program, std::uint64_t address) {
    return program.position_independent ? "$base+" + address_text(address - program.low)
                                        : address_text(address);
  }

  // Each list is named by its address, so that what `watch` prints is an address and an offset.
  void add_memory(const target::Module& program) {
    constexpr std::uint64_t kLongestList = 1 << 16;
    constexpr std::size_t kMostLists = 8;
    std::vector<std::string> lists;
    for (auto [address, size] : program.variables) {
      for (; size > 0 && lists.size() < kMostLists;
           address += kLongestList, size -= std::min(size, kLongestList)) {
        const std::string place = json_string(place_in(program, address));
        lists.push_back(cat(place, R"(: {"address": )", place, R"(, "type": "|u1", "count": )",
                            std::min(size, kLongestList), "}"));
      }
    }
    if (lists.empty()) lists.emplace_back(R"("start": {"address": "$base", "type": "|u1"})");
    add("values", cat("{\n    ", join(lists, ",\n    "), "\n  }"));
    result_.notes.emplace_back(
        "the values are the bytes of its variables, from the addresses that name them; replace "
        "them with those that matter");
  }
#endif

  void add(std::string_view key, const std::string& json) {
    lines_.push_back(cat(json_string(key), ": ", json));
  }

  [[nodiscard]] std::string pinned() const {
    const std::string near =
        relative_path(absolute_path(original_), absolute_path(folder_of(path_)));
    const std::string place = near.starts_with("../../") ? absolute_path(original_) : near;
    return cat("{\n    \"sha256\": [\"", sha256(bytes_).hex(), "\"],\n    \"places\": [",
               json_string(place), "]\n  }");
  }

  [[nodiscard]] std::string runtime(std::string_view scheme) const {
    return shell_quoted(cat(scheme, path_));
  }

  StartingProfile finish(std::string_view description) {
    result_.description = description;
    result_.text = cat("{\n  ", join(lines_, ",\n  "), "\n}\n");
    return std::move(result_);
  }

  std::string_view bytes_;
  std::string original_;
  std::string path_;
  std::vector<std::string> lines_ = {R"("version": 1)"};
  StartingProfile result_;
};

}  // namespace

absl::StatusOr<StartingProfile> StartingProfile::of(std::string_view bytes,
                                                    const std::string& original,
                                                    const std::string& path) {
  LOCKSTEP_ASSIGN(const FileKind kind, FileKind::of(bytes, original));
  ProfileDraft draft(bytes, original, path);
  if (kind.family == FileKind::Family::console) return draft.for_console(kind);
  if (kind.family == FileKind::Family::dos_program) return draft.for_dos(kind);
#if LOCKSTEP_WITH_PROGRAMS
  return draft.for_program();
#else
  return bad_input(cat(original, " is ", kind.description,
                       ", and this Lockstep was built without -Dprograms=enabled"));
#endif
}

}  // namespace lockstep
