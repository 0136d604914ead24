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
    take_marks(state);
    write_marks(reply);
    return absl::OkStatus();
  }

  /// False if the status and the three sets of names are as they were in the last state.
  bool take_marks(const ModelState& state) { return model_->update_marks(state, marks_, room_); }

  void write_marks(Reply& reply) {
    const auto set = [](std::string & text, std::string_view json) __attribute__((always_inline)) {
      if (!is_same_text(text, json)) text = json;
    };
    reply.status = marks_.status;
    set(reply.legal, legal_names_.json({&marks_.legal, 1}));
    if (model_->has_reached() && !marks_.reached.empty()) {
      set(reply.reached, reached_names_.json(marks_.reached));
    }
    if (model_->has_broken()) {
      const std::string_view broken = broken_names_.json(marks_.broken);
      set(reply.broken, broken == "[]" ? "" : broken);
    }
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
  StateMarks marks_;
  NameSetCache legal_names_;
  NameSetCache reached_names_;
  NameSetCache broken_names_;
};

}  // namespace lockstep
