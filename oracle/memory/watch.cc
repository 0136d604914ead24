#include "oracle/memory/watch.h"

#include <algorithm>
#include <unordered_map>

#include "base/cat.h"
#include "base/json_text.h"
#include "base/text.h"
#include "canonical/diff.h"
#include "oracle/memory/address.h"

namespace lockstep {
namespace {

// The watched numbers of one state, each in its own slot.
using Sample = std::vector<std::int64_t>;

class Watcher {
 public:
  Watcher(Session& session, const WatchOptions& options) : session_(session), options_(options) {}

  absl::Status begin() {
    note_state();
    if (!now_.empty()) return absl::OkStatus();
    return bad_input(cat(session_.name(), ": there is nothing to watch",
                         options_.ranges.empty() ? "" : " in that range"));
  }

  absl::Status play(const Command& command) {
    if (!options_.follow.empty()) LOCKSTEP_TRY(try_button());
    LOCKSTEP_TRY(step(command));
    note_state();
    ++result_.steps;
    return absl::OkStatus();
  }

  WatchResult finish() {
    result_.watched = values_.size();
    result_.followed = options_.follow;
    for (std::size_t slot = 0; slot < values_.size(); ++slot) {
      WatchedValue& value = values_[slot];
      if ((options_.follow.empty() ? value.changes : value.effects).count == 0) continue;
      if (options_.values_are_ram) value.name = address_text(addresses_[slot]);
      result_.values.push_back(std::move(value));
    }
    std::stable_sort(result_.values.begin(), result_.values.end(),
                     [&](const WatchedValue& a, const WatchedValue& b) {
                       if (a.effects.count != b.effects.count)
                         return a.effects.count > b.effects.count;
                       return options_.values_are_ram &&
                              parse_address(a.name) < parse_address(b.name);
                     });
    return std::move(result_);
  }

 private:
  absl::Status step(const Command& command) {
    LOCKSTEP_TRY(session_.step(command));
    if (session_.reply().ok()) return absl::OkStatus();
    return bad_input(cat(session_.name(), ": ", command.name, " ", excerpt(command.args, 200),
                         " was refused: ", session_.reply().message));
  }

  // Both trials start from a restore, so that a flaw of the restore is no effect of the button.
  absl::Status try_button() {
    LOCKSTEP_ASSIGN(const std::string state, session_.save());
    LOCKSTEP_ASSIGN(const Sample without, trial(state, ""));
    LOCKSTEP_ASSIGN(const Sample with, trial(state, json_string(options_.follow)));
    for (std::size_t slot = 0; slot < std::min({without.size(), with.size(), now_.size()});
         ++slot) {
      values_[slot].effects.add(difference(with[slot], without[slot]));
    }
    ++result_.trials;
    LOCKSTEP_TRY(session_.restore(state));
    return session_.drop(state);
  }

  absl::StatusOr<Sample> trial(const std::string& state, const std::string& button) {
    LOCKSTEP_TRY(session_.restore(state));
    LOCKSTEP_TRY(step(
        {"press", cat(R"({"buttons":[)", button, R"(],"ticks":)", options_.follow_ticks, "}")}));
    return sample(false);
  }

  void note_state() {
    const Sample next = sample(true);
    for (std::size_t slot = 0; slot < next.size(); ++slot) {
      WatchedValue& value = values_[slot];
      const std::int64_t number = next[slot];
      if (slot >= now_.size()) value.first = value.last = value.low = value.high = number;
      if (number == value.last) continue;
      value.changes.add(difference(number, value.last));
      value.last = number;
      value.low = std::min(value.low, number);
      value.high = std::max(value.high, number);
    }
    now_ = next;
  }

  [[nodiscard]] std::int64_t difference(std::int64_t a, std::int64_t b) const {
    const std::uint64_t wrapped = static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b);
    return options_.values_are_ram ? static_cast<std::int8_t>(wrapped)
                                   : static_cast<std::int64_t>(wrapped);
  }

  // A value that has gone keeps its last number.
  Sample sample(bool takes_new_names) {
    Sample numbers = now_;
    if (session_.reply().values.empty()) return numbers;
    std::size_t ram_slot = 0;
    for_each_field(session_.reply().values, [&](std::string_view pointer, std::string_view json) {
      if (options_.values_are_ram) return read_ram(pointer, json, ram_slot, numbers);
      const auto number = json == "true" ? 1 : json == "false" ? 0 : parse_number(json);
      const std::string name(pointer);
      if (!number || (!takes_new_names && !slots_.contains(name))) return;
      const auto [entry, is_new] = slots_.try_emplace(name, values_.size());
      if (is_new) values_.push_back({.name = name});
      numbers.resize(values_.size());
      numbers[entry->second] = static_cast<std::int64_t>(*number);
    });
    return numbers;
  }

  void read_ram(std::string_view pointer, std::string_view hex, std::size_t& slot,
                Sample& numbers) {
    if (!hex.starts_with('"')) return;
    std::uint64_t address = parse_address(pointer.substr(1)).value_or(0);
    const auto covers = [&](const AddressRange& range) {
      return address >= range.first && address <= range.last;
    };
    for (const char byte : from_hex(hex.substr(1, hex.size() - 2)).value_or("")) {
      const std::vector<AddressRange>& ranges = options_.ranges;
      if (ranges.empty() || std::any_of(ranges.begin(), ranges.end(), covers)) {
        if (slot == values_.size()) {
          values_.emplace_back();
          addresses_.push_back(address);
        }
        if (slot == numbers.size()) numbers.emplace_back();
        numbers[slot++] = static_cast<std::uint8_t>(byte);
      }
      ++address;
    }
  }

  Session& session_;
  const WatchOptions& options_;
  std::vector<WatchedValue> values_;
  std::vector<std::uint64_t> addresses_;
  std::unordered_map<std::string, std::size_t> slots_;
  Sample now_;
  WatchResult result_;
};

}  // namespace

absl::StatusOr<AddressRange> AddressRange::parse(const std::string& text) {
  const std::size_t dash = text.find('-');
  const std::optional<std::uint64_t> first = parse_address(text.substr(0, dash));
  const std::optional<std::uint64_t> last = parse_address(text.substr(dash + 1));
  if (!first || !last || *first > *last) {
    return bad_input(cat("expected a range such as 0x10-0x1F, found ", excerpt(text, 60)));
  }
  return AddressRange{*first, *last};
}

void Differences::add(std::int64_t difference) {
  if (difference == 0) return;
  low = count == 0 ? difference : std::min(low, difference);
  high = count == 0 ? difference : std::max(high, difference);
  ++count;
}

absl::StatusOr<WatchResult> watch(
    Session& session, const std::function<absl::StatusOr<std::optional<Command>>(Session&)>& next,
    const WatchOptions& options) {
  if (!options.values_are_ram && !options.ranges.empty()) {
    return bad_input("a range of addresses needs an emulator core or a program");
  }
  Watcher watcher(session, options);
  LOCKSTEP_TRY(watcher.begin());
  while (!session.reply().is_over()) {
    LOCKSTEP_ASSIGN(const std::optional<Command> command, next(session));
    if (!command) break;
    LOCKSTEP_TRY(watcher.play(*command));
  }
  return watcher.finish();
}

}  // namespace lockstep
