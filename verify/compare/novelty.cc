#include "verify/compare/novelty.h"

#include <algorithm>
#include <bit>

#include "canonical/diff.h"
#include "verify/compare/random.h"

namespace lockstep::compare {
namespace {

// Once this many features are known, only landmarks are remembered.
constexpr std::size_t kMaxFeatures = 3'000'000;
// A field's range is cut into up to 2^kPlaceBits parts, and a change by one such part is sudden.
constexpr int kPlaceBits = 4;

enum class Feature : std::uint8_t {
  content,
  ending,
  region,
  event_type,
  event_mix,
  event_field,
  change,
  change_mix,
  place,
  hash,
};

std::uint64_t distance_between(std::int64_t a, std::int64_t b) {
  return static_cast<std::uint64_t>(std::max(a, b)) - static_cast<std::uint64_t>(std::min(a, b));
}

}  // namespace

std::uint64_t region_of(const Reply& state) {
  const auto status = static_cast<std::uint64_t>(state.status.value_or(GameStatus::running));
  return mixed(mixed(hash_of_text(state.reached), hash_of_text(state.scene)), status);
}

template <class... Parts>
void Novelty::note(Rarity rarity, Parts... parts) {
  if (rarity != Rarity::landmark && seen_.size() >= kMaxFeatures) return;
  std::uint64_t feature = 0;
  ((feature = mixed(feature, static_cast<std::uint64_t>(parts))), ...);
  if (seen_.insert(feature).second) best_ = std::min(best_, rarity);
}

void Novelty::begin(const Reply& state) {
  table_.flatten(state.values, fields_);
  observe_region(state);
}

Rarity Novelty::observe(const Command& command, const Reply& reply) {
  best_ = Rarity::none;
  previous_.swap(fields_);
  table_.flatten(reply.values, fields_);
  observe_region(reply);
  observe_events(command, reply.events);
  observe_records();
  observe_changes();
  observe_places();
  if (reply.values.empty() && reply.hash) {
    note(Rarity::common, Feature::hash, hash_of_text(reply.hash->hex()));
  }
  return best_;
}

void Novelty::observe_region(const Reply& reply) {
  const std::uint64_t region = region_of(reply);
  if (region == region_) return;
  region_ = region;
  note(Rarity::notable, Feature::region, region);
  if (reply.is_over()) note(Rarity::landmark, Feature::ending, *reply.status);
  if (reply.reached.empty()) return;
  for (const std::string& id : names_in(reply.reached)) {
    note(Rarity::landmark, Feature::content, hash_of_text(id));
  }
}

void Novelty::observe_events(const Command& command, std::string_view events) {
  std::uint64_t mix = hash_of_text(command.name);
  if (!events.empty()) {
    for_each_field(events, [&](std::string_view pointer, std::string_view json) {
      const std::string_view key = pointer.substr(std::min(pointer.find('/', 1), pointer.size()));
      if (key == "/type") {
        note(Rarity::landmark, Feature::event_type, hash_of_text(json));
        mix = mixed(mix, hash_of_text(json));
      } else {
        note(Rarity::common, Feature::event_field, hash_of_text(key), hash_of_text(json));
      }
    });
  }
  note(Rarity::notable, Feature::event_mix, mix);
}

void Novelty::observe_records() {
  records_.clear();
  ranges_.resize(table_.size());
  for (const FieldValue& field : fields_) {
    if (!field.is_number) continue;
    FieldRange& range = ranges_[field.id];
    // A field's first value is no record.
    if (range.low > range.high) range = {field.number, field.number};
    if (field.number < range.low) records_.push_back(2 * field.id);
    if (field.number > range.high) records_.push_back(2 * field.id + 1);
    range = {std::min(range.low, field.number), std::max(range.high, field.number)};
  }
}

std::uint64_t Novelty::span_of(std::uint32_t id) const {
  return distance_between(ranges_[id].low, ranges_[id].high);
}

void Novelty::observe_changes() {
  std::uint64_t mix = 0;
  for (std::size_t at = 0; at < std::min(fields_.size(), previous_.size()); ++at) {
    const FieldValue& now = fields_[at];
    const FieldValue& before = previous_[at];
    if (now.id != before.id) break;
    const std::uint64_t gentle = now.is_number ? span_of(now.id) >> kPlaceBits : 0;
    if (distance_between(now.number, before.number) <= gentle) continue;
    const bool rose = now.number > before.number;
    note(Rarity::notable, Feature::change, region_, now.id, rose);
    mix = mixed(mix, 2 * now.id + (rose ? 1 : 0));
  }
  note(Rarity::notable, Feature::change_mix, mix);
  note(Rarity::common, Feature::change_mix, region_, mix);
}

// Each field is paired with the one before it: keys are sorted, so that puts y with x.
void Novelty::observe_places() {
  std::uint64_t neighbour = 0;
  for (const FieldValue& field : fields_) {
    const int width = field.is_number ? static_cast<int>(std::bit_width(span_of(field.id))) : 0;
    const int shift = std::max(width - kPlaceBits, 0);
    const std::uint64_t place =
        mixed(field.id * 64ULL + shift, static_cast<std::uint64_t>(field.number >> shift));
    note(Rarity::common, Feature::place, region_ ^ place, neighbour);
    neighbour = place;
  }
}

}  // namespace lockstep::compare
