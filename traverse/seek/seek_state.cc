#include "traverse/seek/seek_state.h"

#include "base/cat.h"
#include "base/os/file.h"
#include "traverse/search/sealed_format.h"

namespace lockstep::seek {
namespace {

constexpr SealedFormat kSeekFormat{"lockstep seek\n", 1};

std::string seek_path(const CheckpointOptions& options) { return options.folder + "/seek"; }

}  // namespace

absl::StatusOr<bool> SeekState::load(const CheckpointOptions& options, CommandTable& commands,
                                     RunControl& control) {
  const std::string path = seek_path(options);
  if (options.folder.empty() || !path_exists(path)) return false;
  LOCKSTEP_ASSIGN(const std::string bytes, read_file(path, SIZE_MAX / 2));
  const absl::StatusOr<SealedFormat::Content> content = kSeekFormat.open(bytes);
  if (!content.ok()) {
    return bad_input(cat(path, ": ", message_of(content.status()), "; remove it to start again"));
  }
  Decoder decoder(content->body);
  std::map<std::string, std::string> settings;
  decoder(settings);
  LOCKSTEP_TRY(at_place(path, check_settings(settings, options)));
  if (is_code_unknown(settings, options)) control.add(checkpoint_on_trust());

  std::vector<CommandTable::Entry> entries;
  decoder(entries, *this);
  if (!decoder.ok() || !decoder.at_end()) return bad_input(path + ": it contradicts itself");
  for (const CommandTable::Entry& entry : entries) commands.add(entry);
  archive.rebuild_indices();
  guide.update();
  return true;
}

absl::Status SeekState::save(const CheckpointOptions& options, const CommandTable& commands) const {
  if (options.folder.empty()) return absl::OkStatus();
  return write_file(seek_path(options),
                    kSeekFormat.seal(options.settings, commands.entries(), *this));
}

}  // namespace lockstep::seek
