#include "oracle/target/watch/memory_watch.h"

#include <algorithm>
#include <bitset>
#include <cstring>
#include <unordered_map>

#include "base/cat.h"
#include "base/json_text.h"
#include "base/text.h"
#include "canonical/children.h"
#include "oracle/target/mappings.h"
#include "oracle/target/watch/pointer_paths.h"

namespace lockstep::target {
namespace {

constexpr std::size_t kMostListedNumbers = 10'000;
constexpr std::size_t kMostNumbersWithPaths = 32;

std::optional<std::uint64_t> step_number(const std::string& text) {
  const std::optional<WideInteger> number = parse_number(text);
  return number >= 0 && number <= UINT64_MAX ? std::optional(static_cast<std::uint64_t>(*number))
                                             : std::nullopt;
}

absl::Status play_accepted(Session& session, const Command& command) {
  LOCKSTEP_TRY(session.step(command));
  if (session.reply().ok()) return absl::OkStatus();
  return bad_input(cat(session.name(), ": ", command.name, " ", excerpt(command.args, 200),
                       " was refused: ", session.reply().message));
}

// Memory that a program does not have yet counts as zeros, which is how it arrives.
class MemoryWatcher {
 public:
  MemoryWatcher(Session& session, Inspectable& program, const MemoryWatchOptions& options,
                NumberType type)
      : session_(session), program_(program), options_(options), type_(type) {}

  absl::StatusOr<WatchResult> run(const NextCommand& next) {
    LOCKSTEP_ASSIGN(now_, image());
    if (now_.empty())
      return bad_input(cat(session_.name(), ": there is nothing to watch in that range"));
    while (true) {
      for (const WatchFilter& filter : options_.filters) {
        if (filter.kind != WatchFilter::Kind::value && filter.from == result_.steps)
          earlier_.try_emplace(filter.from, now_);
        if (filter.to == result_.steps) apply(filter);
      }
      if (session_.reply().is_over()) break;
      LOCKSTEP_ASSIGN(const std::optional<Command> command, next(session_));
      if (!command) break;
      if (!options_.common.follow.empty()) LOCKSTEP_TRY(try_button(command->name));
      LOCKSTEP_TRY(play_accepted(session_, *command));
      LOCKSTEP_TRY(note_step());
    }
    for (const WatchFilter& filter : options_.filters) {
      if (filter.to.value_or(filter.from) > result_.steps) {
        return bad_input(cat("a filter names step ", filter.to.value_or(filter.from), ", but only ",
                             counted(result_.steps, "step"), " could be played"));
      }
      if (!filter.to) apply(filter);
    }
    return finish();
  }

 private:
  using Page = std::vector<std::uint8_t>;

  absl::StatusOr<MemoryImage> image() {
    return read_image(*program_.run(), options_.common.ranges);
  }

  [[nodiscard]] const Page& page_of(const MemoryImage& image, std::uint64_t address) const {
    const auto found = image.find(address);
    return found == image.end() ? zeros_ : found->second;
  }

  [[nodiscard]] WideInteger number_at(const Page& page, std::size_t offset) const {
    return type_.decode(std::span(page).subspan(offset, type_.width));
  }

  [[nodiscard]] bool is_candidate(std::uint64_t page, std::size_t offset) const {
    const auto covers = [&](const AddressRange& range) {
      return page + offset >= range.first && page + offset <= range.last;
    };
    if (!options_.common.ranges.empty() && std::ranges::none_of(options_.common.ranges, covers))
      return false;
    const auto kept = candidates_.find(page);
    return kept == candidates_.end() ? zeros_are_candidates_ : kept->second[offset];
  }

  // A counter that wraps round still changes by one.
  [[nodiscard]] std::int64_t difference(WideInteger now, WideInteger then) const {
    const int unused_bits = 64 - 8 * type_.width;
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(now - then) << unused_bits) >>
           unused_bits;
  }

  template <class Visit>
  void for_each_change(const MemoryImage& before, const MemoryImage& after, const Visit& visit) {
    for (const auto& [page, bytes] : after) {
      const Page& old = page_of(before, page);
      if (old == bytes) continue;
      for (std::size_t at = 0; at + type_.width <= kPageBytes; at += type_.width) {
        if (std::memcmp(&old[at], &bytes[at], type_.width) == 0 || !is_candidate(page, at))
          continue;
        const auto first = static_cast<std::int64_t>(number_at(page_of(now_, page), at));
        WatchedValue& value =
            seen_.try_emplace(page + at, WatchedValue{"", first, first, first, first})
                .first->second;
        visit(value, number_at(old, at), number_at(bytes, at));
      }
    }
  }

  absl::Status note_step() {
    LOCKSTEP_ASSIGN(MemoryImage next, image());
    for_each_change(now_, next, [&](WatchedValue& value, WideInteger before, WideInteger after) {
      value.changes.add(difference(after, before));
      value.last = static_cast<std::int64_t>(after);
      value.low = std::min(value.low, value.last);
      value.high = std::max(value.high, value.last);
    });
    now_ = std::move(next);
    ++result_.steps;
    return absl::OkStatus();
  }

  absl::StatusOr<MemoryImage> trial(const std::string& state, const std::string& command,
                                    const std::string& button) {
    LOCKSTEP_TRY(session_.restore(state));
    for (std::uint64_t tick = 0; tick < options_.common.follow_ticks && !session_.reply().is_over();
         ++tick) {
      LOCKSTEP_TRY(play_accepted(session_, {command, cat(R"({"buttons":[)", button, "]}")}));
    }
    return image();
  }

  absl::Status try_button(const std::string& command) {
    LOCKSTEP_ASSIGN(const std::string state, session_.save());
    LOCKSTEP_ASSIGN(const MemoryImage without, trial(state, command, ""));
    LOCKSTEP_ASSIGN(const MemoryImage with,
                    trial(state, command, json_string(options_.common.follow)));
    for_each_change(without, with, [&](WatchedValue& value, WideInteger before, WideInteger after) {
      value.effects.add(difference(after, before));
    });
    ++result_.trials;
    LOCKSTEP_TRY(session_.restore(state));
    return session_.drop(state);
  }

  [[nodiscard]] bool passes(const WatchFilter& filter, WideInteger then, WideInteger now) const {
    switch (filter.kind) {
      case WatchFilter::Kind::value:
        return difference(now, filter.number) == 0;
      case WatchFilter::Kind::change:
        return difference(now, then) == filter.number;
      case WatchFilter::Kind::increased:
        return now > then;
      case WatchFilter::Kind::decreased:
        return now < then;
      default:
        return (now != then) == (filter.kind == WatchFilter::Kind::changed);
    }
  }

  void apply(const WatchFilter& filter) {
    const MemoryImage& before =
        filter.kind == WatchFilter::Kind::value ? now_ : earlier_.at(filter.from);
    std::bitset<kPageBytes> at_first;
    for (std::size_t at = 0; at + type_.width <= kPageBytes; at += type_.width)
      at_first[at] = zeros_are_candidates_;
    for (const auto& [page, bytes] : now_) {
      std::bitset<kPageBytes>& kept = candidates_.try_emplace(page, at_first).first->second;
      const Page& old = page_of(before, page);
      if (kept.none() || (bytes == zeros_ && old == zeros_)) {
        if (!passes(filter, 0, 0)) kept.reset();
        continue;
      }
      for (std::size_t at = 0; at + type_.width <= kPageBytes; at += type_.width) {
        kept[at] = kept[at] && passes(filter, number_at(old, at), number_at(bytes, at));
      }
    }
    zeros_are_candidates_ &= passes(filter, 0, 0);
  }

  // Static data comes first, since its addresses hold in every run.
  [[nodiscard]] std::vector<std::uint64_t> survivors() {
    std::vector<std::uint64_t> addresses;
    for (const auto& [address, value] : seen_) {
      const bool shows = (options_.common.follow.empty() ? value.changes : value.effects).count > 0;
      if (shows && is_candidate(address & ~(kPageBytes - 1), address % kPageBytes))
        addresses.push_back(address);
    }
    const bool lists_constants = !options_.filters.empty() && options_.common.follow.empty();
    for (const auto& [page, bytes] : now_) {
      if (!lists_constants || candidates_[page].none()) continue;
      for (std::size_t at = 0; at + type_.width <= kPageBytes; at += type_.width) {
        if (is_candidate(page, at) && !seen_.contains(page + at)) addresses.push_back(page + at);
      }
    }
    const LoadedModules& modules = program_.run()->state().modules;
    std::ranges::sort(addresses);
    std::ranges::stable_partition(
        addresses, [&](std::uint64_t address) { return modules.module_at(address) == 0U; });
    if (options_.common.follow.empty()) return addresses;
    std::ranges::stable_sort(addresses, std::greater(), [&](std::uint64_t address) {
      return seen_.at(address).effects.count;
    });
    return addresses;
  }

  absl::StatusOr<WatchResult> finish() {
    result_.watched = now_.size() * (kPageBytes / type_.width);
    result_.followed = options_.common.follow;
    result_.is_filtered = !options_.filters.empty();
    std::vector<std::uint64_t> addresses = survivors();
    result_.not_listed = addresses.size() - std::min(addresses.size(), kMostListedNumbers);
    addresses.resize(addresses.size() - result_.not_listed);
    std::optional<PointerPaths> paths;
    if (options_.finds_paths) {
      LOCKSTEP_ASSIGN(const MemoryImage whole,
                      options_.common.ranges.empty() ? now_ : read_image(*program_.run(), {}));
      paths.emplace(program_, whole);
    }
    for (std::size_t searched = 0; const std::uint64_t address : addresses) {
      const auto number = static_cast<std::int64_t>(
          number_at(page_of(now_, address & ~(kPageBytes - 1)), address % kPageBytes));
      WatchedValue value =
          seen_.try_emplace(address, WatchedValue{"", number, number, number, number})
              .first->second;
      value.name = static_address_text(program_, address);
      const std::string name = unquoted(program_.run()->name_of(address, type_.width).value_or(""));
      if (name.starts_with('&')) value.symbol = name.substr(1);
      if (value.name.empty() && paths && searched++ < kMostNumbersWithPaths)
        value.paths = paths->to(address);
      if (value.name.empty()) value.name = address_text(address);
      result_.values.push_back(std::move(value));
    }
    return std::move(result_);
  }

  Session& session_;
  Inspectable& program_;
  const MemoryWatchOptions& options_;
  NumberType type_;
  const Page zeros_ = Page(kPageBytes);
  MemoryImage now_;
  std::map<std::uint64_t, MemoryImage> earlier_;  // By step.
  std::unordered_map<std::uint64_t, std::bitset<kPageBytes>>
      candidates_;  // By page, once filtered.
  bool zeros_are_candidates_ = true;
  std::unordered_map<std::uint64_t, WatchedValue> seen_;  // Those that have changed.
  WatchResult result_;
};

}  // namespace

absl::StatusOr<WatchFilter> WatchFilter::of_value(const std::string& text) {
  const std::size_t mark = text.find('@');
  const std::optional<WideInteger> number = parse_number(text.substr(0, mark));
  const std::optional<std::uint64_t> step =
      mark == std::string::npos ? std::nullopt : step_number(text.substr(mark + 1));
  if (number && (step || mark == std::string::npos))
    return WatchFilter{Kind::value, *number, 0, step};
  return bad_input(
      cat("expected a value such as 100, or 97@12 for the value after step 12; found '",
          excerpt(text, 60), "'"));
}

absl::StatusOr<WatchFilter> WatchFilter::of_change(const std::string& text) {
  const std::map<std::string, Kind> words = {{"changed", Kind::changed},
                                             {"unchanged", Kind::unchanged},
                                             {"increased", Kind::increased},
                                             {"decreased", Kind::decreased}};
  const std::size_t mark = text.find('@');
  const std::string what = text.substr(0, mark);
  const std::optional<WideInteger> number =
      parse_number(what.substr(what.starts_with('+') ? 1 : 0));
  WatchFilter filter{words.contains(what) ? words.at(what) : Kind::change, number.value_or(0)};
  bool is_valid = number || words.contains(what);
  if (mark != std::string::npos) {
    const std::size_t dash = std::min(text.find('-', mark), text.size());
    const std::optional<std::uint64_t> from = step_number(text.substr(mark + 1, dash - mark - 1));
    filter.to = step_number(text.substr(std::min(dash + 1, text.size())));
    filter.from = from.value_or(0);
    is_valid &= from && filter.to > from;
  }
  if (is_valid) return filter;
  return bad_input(
      cat("expected increased, decreased, changed, unchanged or a number, as in decreased@10-20 "
          "for steps 10 to 20; found '",
          excerpt(text, 60), "'"));
}

absl::StatusOr<NumberType> watched_type(const std::string& spelling) {
  const std::optional<NumberType> type = NumberType::parse(spelling);
  if (type) return *type;
  return bad_input(
      cat("expected a type such as '<i4' or '|u1', found '", excerpt(spelling, 60), "'"));
}

absl::StatusOr<bool> play_next(Session& session, const NextCommand& next) {
  if (session.reply().is_over()) return false;
  LOCKSTEP_ASSIGN(const std::optional<Command> command, next(session));
  if (command) LOCKSTEP_TRY(play_accepted(session, *command));
  return command.has_value();
}

absl::StatusOr<WatchResult> watch_memory(Session& session, Inspectable& program,
                                         const NextCommand& next,
                                         const MemoryWatchOptions& options) {
  LOCKSTEP_ASSIGN(const NumberType type, watched_type(options.type));
  return MemoryWatcher(session, program, options, type).run(next);
}

}  // namespace lockstep::target
