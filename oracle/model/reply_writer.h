#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/text/same_text.h"
#include "oracle/model/model_replies.h"

namespace lockstep {

/// describe_state with caches, for one thread and step after step.
class ReplyWriter {
 public:
  /// The model must outlive it.
  explicit ReplyWriter(const Model& model)
      : model_(&model),
        legal_names_(command_names(model.description())),
        reached_names_(model.description().info.content),
        broken_names_(model.description().info.invariants) {}

  /// Sets all of a snapshot but its tick and hash.
  absl::Status describe(const ModelState& state, Reply& reply) {
    LOCKSTEP_TRY(model_->values(state, reply.values));
    describe_marks(state, reply);
    return absl::OkStatus();
  }

  /// Sets the status and the three sets of names. False if the reply had them already.
  bool describe_marks(const ModelState& state, Reply& reply) {
    const GameStatus status = model_->status(state);
    bool has_changed = std::exchange(reply.status, status) != status;
    const auto set = [&](std::string & text, std::string_view json) __attribute__((always_inline)) {
      if (is_same_text(text, json)) return;
      text = json;
      has_changed = true;
    };
    const std::uint64_t commands = model_->legal_commands(state, room_);
    set(reply.legal, legal_names_.json({&commands, 1}));
    if (model_->has_reached()) {
      model_->reached(state, words_);
      if (!words_.empty()) set(reply.reached, reached_names_.json(words_));
    }
    if (model_->has_broken()) {
      model_->broken(state, words_);
      const std::string_view broken = broken_names_.json(words_);
      set(reply.broken, broken == "[]" ? "" : broken);
    }
    return has_changed;
  }

 private:
  // The JSON for a set of names given as bits. It seldom changes from one step to the next.
  class NameSetCache {
   public:
    explicit NameSetCache(std::vector<std::string> names) : names_(std::move(names)) {}

    const std::string& json(std::span<const std::uint64_t> words) {
      // The predicate keeps the comparison inline: calling memcmp for one word costs more.
      const bool is_same =
          std::equal(words.begin(), words.end(), words_.begin(), words_.end(), std::equal_to<>());
      return is_same ? json_ : rebuilt(words);
    }

   private:
    [[gnu::noinline]] const std::string& rebuilt(std::span<const std::uint64_t> words) {
      words_.assign(words.begin(), words.end());
      return json_ = marked_names_json(names_, words);
    }

    std::vector<std::string> names_;
    std::vector<std::uint64_t> words_;
    std::string json_ = "[]";
  };

  const Model* model_;
  std::vector<Action> room_;
  std::vector<std::uint64_t> words_;
  NameSetCache legal_names_;
  NameSetCache reached_names_;
  NameSetCache broken_names_;
};

}  // namespace lockstep
