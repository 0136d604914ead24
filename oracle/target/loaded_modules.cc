#include "oracle/target/loaded_modules.h"

#include "absl/strings/ascii.h"
#include "base/cat.h"

namespace lockstep::target {
namespace {

constexpr int kMostLibraries = 4096;
constexpr std::size_t kLongestLibraryPath = 4096;

// The loader's `r_debug` and `link_map` are rows of words.
enum ListWord : std::uint8_t { first_library = 1, list_state = 3 };
constexpr std::uint64_t kSettled = 0;
constexpr std::uint64_t kAdding = 1;
enum LibraryWord : std::uint8_t { load_bias = 0, path_pointer = 1, next_library = 3 };

absl::StatusOr<std::string> text_at(Memory& memory, std::uint64_t address) {
  std::string text;
  for (std::uint8_t byte = 0; address != 0 && text.size() < kLongestLibraryPath;
       text += static_cast<char>(byte)) {
    LOCKSTEP_TRY(memory.read(address + text.size(), {&byte, 1}));
    if (byte == 0) break;
  }
  return text;
}

}  // namespace

std::optional<std::uint64_t> auxiliary_value(std::string_view vector, Auxiliary key,
                                             const Module& program) {
  const std::size_t width = program.word_size;
  for (std::size_t at = 0; at + 2 * width <= vector.size(); at += 2 * width) {
    if (word_at(vector, at, width, program.big_endian) == static_cast<std::uint64_t>(key)) {
      return word_at(vector, at + width, width, program.big_endian);
    }
  }
  return std::nullopt;
}

absl::Status LoadedModules::begin(Debuggee& debuggee) {
  *this = LoadedModules(*profile_);
  const Module& program = profile_->program();
  bases_.resize(profile_->symbols.size());
  bases_[0] = debuggee.program_base();
  notification_ = debuggee.loader_notification();
  if (notification_) {
    own_loader_ = &debuggee;
    return ask_own_loader();
  }
  if (!program.position_independent && !profile_->loader) return absl::OkStatus();
  LOCKSTEP_ASSIGN(const std::string vector, debuggee.auxiliary_vector());
  const std::optional<std::uint64_t> entry =
      auxiliary_value(vector, Auxiliary::entry_point, program);
  if (!entry) return runtime_failure("the stub does not say where the program was loaded");
  bases_[0] = *entry - program.entry_point;
  if (!profile_->loader) return absl::OkStatus();
  const Module& loader = profile_->symbols.module(*profile_->loader);
  const std::optional<std::uint64_t> base =
      auxiliary_value(vector, Auxiliary::loader_base, program);
  const std::optional<std::uint64_t> function = loader.find("_dl_debug_state");
  const std::optional<std::uint64_t> list = loader.find("_r_debug");
  if (!base || !function || !list)
    return bad_input(cat(loader.path, ": this loader does not tell a debugger about libraries"));
  bases_[*profile_->loader] = base;
  notification_ = *base + *function;
  list_ = *base + *list;
  return absl::OkStatus();
}

absl::Status LoadedModules::ask_own_loader() {
  LOCKSTEP_ASSIGN(libraries_, own_loader_->loaded_files());
  for (std::uint32_t number = 0; number < bases_.size(); ++number) {
    const Module& module = profile_->symbols.module(number);
    const auto found = libraries_.find(absl::AsciiStrToLower(module.name()));
    bases_[number] =
        found == libraries_.end() ? std::nullopt : std::optional(found->second - module.low);
  }
  return absl::OkStatus();
}

absl::Status LoadedModules::update(Memory& memory) {
  if (own_loader_ != nullptr) return ask_own_loader();
  const NumberType& pointer = profile_->values.context().pointer;
  const auto word = [&](std::uint64_t row, std::size_t index,
                        std::uint8_t width = 0) -> absl::StatusOr<std::uint64_t> {
    const NumberType type{pointer.order, {}, width != 0 ? width : pointer.width};
    LOCKSTEP_ASSIGN(const auto value,
                    Address(row + index * pointer.width).number_at(type).resolve(memory));
    return *value;
  };
  LOCKSTEP_ASSIGN(const std::uint64_t state, word(list_, list_state, sizeof(std::int32_t)));
  if (state == kAdding) return absl::OkStatus();
  // Before a library goes, all count as gone, so that their breakpoints are taken out in time.
  libraries_.clear();
  LOCKSTEP_ASSIGN(std::uint64_t library, state == kSettled ? word(list_, first_library) : 0);
  for (int count = 0; library != 0 && count < kMostLibraries; ++count) {
    LOCKSTEP_ASSIGN(const std::uint64_t path_address, word(library, path_pointer));
    LOCKSTEP_ASSIGN(const std::string path, text_at(memory, path_address));
    LOCKSTEP_ASSIGN(libraries_[file_name_of(path)], word(library, load_bias));
    LOCKSTEP_ASSIGN(library, word(library, next_library));
  }
  for (std::uint32_t number = 1; number < bases_.size(); ++number) {
    if (number == profile_->loader) continue;
    const auto found = libraries_.find(profile_->symbols.module(number).name());
    bases_[number] = found == libraries_.end() ? std::nullopt : std::optional(found->second);
  }
  return absl::OkStatus();
}

std::optional<std::uint32_t> LoadedModules::module_at(std::uint64_t address) const {
  for (std::uint32_t number = 0; number < bases_.size(); ++number) {
    if (bases_[number] && profile_->symbols.module(number).holds(address - *bases_[number]))
      return number;
  }
  return std::nullopt;
}

}  // namespace lockstep::target
