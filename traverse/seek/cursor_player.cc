#include <algorithm>

#include "canonical/diff.h"
#include "traverse/seek/player.h"
#include "traverse/space/expander.h"

namespace lockstep::seek {
namespace {

// The values are hashed into this many bytes, each by its pointer.
constexpr std::size_t kFoldedValueBytes = 4096;
constexpr std::uint32_t kLongestExternalHold = 64;
// A long list that came twice, like a pad's, is not asked for again until the game jumps.
constexpr std::size_t kLongCommandList = 16;

class CursorPlayer final : public Player {
 public:
  CursorPlayer(ExternalGame& game, const SearchQuery& query, CommandTable& commands)
      : game_(game),
        query_(query),
        commands_(commands),
        cursor_(*game.runtime, {query.start, game.restores, std::nullopt, &game.restarts}) {}
  ~CursorPlayer() override { game_.close(cursor_); }

  absl::Status attempt(const std::function<absl::Status()>& work) override {
    return cursor_.with_restarts(work);
  }

  absl::Status go_to_entry() override { return go_to({}); }
  [[nodiscard]] bool can_restore(const Mark& mark) const override {
    return cursor_.can_restore(mark);
  }
  absl::Status restore(const Mark& mark) override { return go_to(mark); }
  absl::StatusOr<Mark> mark() override { return cursor_.mark(); }
  void drop(const Mark& mark) override {
    if (absl::IsCancelled(cursor_.drop(mark))) game_.close(cursor_);
  }

  absl::StatusOr<std::size_t> list(int /*refinement*/, std::uint64_t seed) override {
    if (!game_.alphabet.empty()) return game_.alphabet.size();
    if (is_list_steady_) return listed_.size();
    LOCKSTEP_ASSIGN(std::vector<Command> legal, cursor_.session().sample_legal(seed));
    is_list_steady_ = legal.size() >= kLongCommandList && legal == listed_;
    listed_ = std::move(legal);
    return listed_.size();
  }

  // Profiles and served models spell a hold as "ticks", and list each command with a hold of 1.
  Offer offer(std::size_t index) override {
    const Command& command = (game_.alphabet.empty() ? listed_ : game_.alphabet)[index];
    const bool can_hold = field_at(command.args, "/ticks") == "1";
    return {
        {commands_.add({command, can_hold ? "ticks" : "", can_hold ? kLongestExternalHold : 1})},
        can_hold};
  }

  absl::StatusOr<std::uint32_t> play(Move move) override {
    const CommandTable::Entry& entry = commands_.at(move.command);
    std::uint32_t steps = 0;
    while (steps < move.hold && !cursor_.state().is_over()) {
      const std::uint32_t hold = std::min(move.hold - steps, entry.longest_hold);
      LOCKSTEP_TRY(cursor_.step(entry.held(hold)));
      if (!cursor_.reply().ok()) break;
      steps += hold;
    }
    if (steps == 0) is_list_steady_ = false;
    return steps;
  }

  Space::Inspection inspect() override {
    seen_ = game_.classify(cursor_.state(), query_.goal);
    // A game that goes on after a death may report it as content, which is no progress.
    const std::vector<std::string>& content = game_.info.content;
    const auto death =
        static_cast<std::size_t>(std::ranges::find(content, "death") - content.begin());
    if (death < content.size() && has_mark(seen_.marks, death) &&
        seen_.status == GameStatus::running) {
      seen_.status = GameStatus::lost;
    }
    return {seen_.status, seen_.marks};
  }

  absl::StatusOr<std::string_view> values() override {
    return std::string_view(cursor_.state().values);
  }

  std::string_view bytes() override {
    const Reply& reply = cursor_.state();
    folded_.assign(kFoldedValueBytes, 0);
    if (reply.values.empty() && reply.hash) std::ranges::copy(reply.hash->bytes, folded_.begin());
    for_each_field(reply.values, [this](std::string_view pointer, std::string_view json) {
      if (!game_.unkeyed.empty() && game_.unkeyed.covers(pointer)) return;
      folded_[hash_bytes(pointer) % folded_.size()] += static_cast<std::uint8_t>(hash_bytes(json));
    });
    return as_text(folded_.data(), folded_.size());
  }

 private:
  absl::Status go_to(const Mark& mark) {
    is_list_steady_ = false;
    listed_.clear();
    LOCKSTEP_ASSIGN(const bool arrived, cursor_.go_to(mark, [this] { return query_.prefix; }));
    return arrived ? absl::OkStatus()
                   : cursor_.contradiction("it refused to go back to a state that it was in");
  }

  ExternalGame& game_;
  const SearchQuery& query_;
  CommandTable& commands_;
  Cursor cursor_;
  std::vector<Command> listed_;
  bool is_list_steady_ = false;
  Observation seen_;
  std::vector<std::uint8_t> folded_;
};

}  // namespace

Game external_game(ExternalGame& game, const SearchQuery& query) {
  return {[&](CommandTable& commands) -> std::unique_ptr<Player> {
            return std::make_unique<CursorPlayer>(game, query, commands);
          },
          0, game.unkeyed.patterns()};
}

}  // namespace lockstep::seek
