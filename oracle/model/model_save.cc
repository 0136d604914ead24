#include "oracle/model/model_save.h"

#include <charconv>

#include "base/cat.h"
#include "base/text.h"

namespace lockstep {
namespace {

constexpr std::string_view kSaveFormat = "lockstep-save-2";
constexpr std::string_view kFormatWithoutLayout = "lockstep-save-1";
constexpr std::string_view kUsedFormat = "lockstep-save-3";
// A smaller state is saved whole, which every release can load.
constexpr std::size_t kLeastSizeForUsedFormat = 1024;

std::string short_hex(const Digest& digest) { return digest.hex().substr(0, 16); }

std::string_view take_part(std::string_view& text) {
  const std::string_view part = text.substr(0, text.find('.'));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

// What a build makes of packed bytes: every member's name and value, hidden ones included. It
// tells layouts apart without the game's help, so it serves for C and for any plug-in binary.
std::string layout_digest(const Model& model, const ModelState& unpacked) {
  std::string values;
  if (!model.values(unpacked, values, true).ok()) values.clear();
  return short_hex(sha256(values));
}

std::string spell_save(std::string_view format, const Model& model, Tick tick,
                       const std::string& packed, const ModelState& unpacked) {
  const std::string body = cat(format, ".", short_hex(model.scenario_identity()), ".", tick, ".",
                               packed, ".", layout_digest(model, unpacked), ".");
  return body + short_hex(sha256(body));
}

}  // namespace

std::string encode_save(const Model& model, const ModelState& state, Tick tick) {
  if (model.has_used_form() && model.packed_size() >= kLeastSizeForUsedFormat) {
    const Model::UsedForm form = model.pack_used(state);
    if (form.key.size() + form.unkeyed.size() <= model.packed_size() / 2) {
      return spell_save(kUsedFormat, model, tick, cat(to_hex(form.key), ".", to_hex(form.unkeyed)),
                        state);
    }
  }
  std::string packed(model.packed_size(), '\0');
  model.pack(state, reinterpret_cast<std::uint8_t*>(packed.data()));
  ModelState unpacked;
  const bool unpacks = model.unpack(reinterpret_cast<std::uint8_t*>(packed.data()), unpacked);
  return spell_save(kSaveFormat, model, tick, to_hex(packed), unpacks ? unpacked : state);
}

absl::StatusOr<ModelSave> decode_save(const Model& model, std::string_view text) {
  std::string_view rest = text;
  const std::string_view format = take_part(rest);
  if (format != kSaveFormat && format != kFormatWithoutLayout && format != kUsedFormat) {
    return bad_input(
        cat("not a save in format ", kFormatWithoutLayout, ", ", kSaveFormat, " or ", kUsedFormat));
  }
  const std::string_view scenario = take_part(rest);
  const std::string_view tick = take_part(rest);
  const std::optional<std::string> packed = from_hex(take_part(rest));
  const std::optional<std::string> unkeyed = from_hex(format == kUsedFormat ? take_part(rest) : "");
  const bool has_layout = format != kFormatWithoutLayout;
  const std::string_view layout = has_layout ? take_part(rest) : "";
  if (!packed || !unkeyed || rest != short_hex(sha256(text.substr(0, text.size() - rest.size())))) {
    return bad_input("the save is damaged: its checksum is wrong");
  }
  if (scenario != short_hex(model.scenario_identity())) {
    return bad_input("the save is from another game, scenario or original");
  }
  ModelSave save;
  const bool unpacks =
      format == kUsedFormat
          ? model.has_used_form() && model.unpack_used({*packed, *unkeyed}, save.state)
          : packed->size() == model.packed_size() &&
                model.unpack(reinterpret_cast<const std::uint8_t*>(packed->data()), save.state);
  if (!unpacks ||
      std::from_chars(tick.data(), tick.data() + tick.size(), save.tick).ec != std::errc()) {
    return bad_input("the save holds no state of this game");
  }
  if (has_layout && layout != layout_digest(model, save.state)) {
    return bad_input(
        "the save is from a build whose state has another layout: its bytes give other members or "
        "values here");
  }
  return save;
}

}  // namespace lockstep
