#include "oracle/model/compiled_game.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <tuple>

#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/os/pattern.h"
#include "base/os/stack.h"
#include "base/text.h"
#include "canonical/canonical_json.h"
#include "canonical/children.h"
#include "oracle/model/game_input.h"
#include "oracle/model/model_failure.h"

namespace lockstep {
namespace {

// The size of the table in the first release; later ones may only append to it.
constexpr std::size_t kOldestTableSize = offsetof(lockstep_game, expand) + sizeof(void (*)());
constexpr std::size_t kMaxStateBytes = std::size_t{16} << 20;
constexpr std::size_t kListedModelsKept = 16;
// A game's code may hold a few states and lists of actions as local variables.
constexpr std::size_t kCopiesOnStack = 4;

lockstep_text_sink sink_into(std::string& text) {
  return {&text, [](void* context, const char* piece, std::size_t size) {
            static_cast<std::string*>(context)->append(piece, size);
          }};
}

absl::StatusOr<lockstep_game> copy_table(const lockstep_game* table) {
  if (table == nullptr) return bad_input("lockstep_plugin returned NULL");
  if (table->abi_version != LOCKSTEP_ABI_VERSION) {
    return bad_input(cat("built for plug-in ABI ", table->abi_version,
                         ", but this Lockstep has ABI ", LOCKSTEP_ABI_VERSION,
                         "; rebuild it against this Lockstep's headers"));
  }
  if (table->struct_size < kOldestTableSize) {
    return bad_input("struct_size must be sizeof(lockstep_game)");
  }
  lockstep_game game{};
  std::memcpy(&game, table, std::min<std::size_t>(table->struct_size, sizeof game));
  if (game.pack == nullptr && game.packed_size == 0) game.packed_size = game.state_size;
  if (game.pack == nullptr && game.key_size == 0) game.key_size = game.packed_size;
  return game;
}

absl::Status check_table(const lockstep_game& game) {
  const std::pair<bool, const char*> rules[] = {
      {game.description != nullptr, "description is missing"},
      {game.reset != nullptr, "reset is missing"},
      {game.legal != nullptr || game.sample_actions != nullptr, "legal is missing"},
      {(game.pack_used == nullptr) == (game.unpack_used == nullptr),
       "give both pack_used and unpack_used, or neither"},
      {game.execute != nullptr, "execute is missing"},
      {game.write_values != nullptr, "write_values is missing"},
      {(game.pack == nullptr) == (game.unpack == nullptr), "give both pack and unpack, or neither"},
      {game.pack != nullptr || game.packed_size == game.state_size,
       "without pack, packed_size must equal state_size"},
      {game.key_size > 0 && game.key_size <= game.packed_size,
       "key_size must be from 1 to packed_size"},
      {std::max(game.state_size, game.packed_size) <= kMaxStateBytes, "a state is at most 16 MiB"},
      {game.max_actions > 0 && game.max_actions <= (1U << 20),
       "max_actions must be from 1 to 1,048,576"},
      {game.max_values_size >= 2 && game.max_values_size <= (1U << 30),
       "max_values_size must be from 2 bytes to 1 GiB"},
  };
  for (const auto& [holds, complaint] : rules) {
    if (!holds) return bad_input(cat("lockstep_game: ", complaint));
  }
  return absl::OkStatus();
}

absl::Status check_description(const GameDescription& description, const lockstep_game& game) {
  const ScenarioInfo& info = description.info;
  const std::tuple<bool, const char*, const char*> gaps[] = {
      {description.refinements > 0 && game.coarse_key == nullptr, "refinements", "coarse_key"},
      {!info.invariants.empty() && game.broken == nullptr, "invariants", "broken"},
      {!info.content.empty() && game.reached == nullptr, "content", "reached"},
      {info.has_goal.value_or(false) && info.stages.empty() && game.status == nullptr, "has_goal",
       "status"},
  };
  for (const auto& [is_missing, key, function] : gaps) {
    if (!is_missing) continue;
    return bad_input(cat("the description has \"", key, "\", but the game has no ", function));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::shared_ptr<const CompiledGame>> CompiledGame::open(
    const lockstep_game* table, const std::string& media, std::chrono::milliseconds timeout) {
  return open_table(table, own_program_path(), media, timeout);
}

absl::StatusOr<std::shared_ptr<const CompiledGame>> CompiledGame::open_plugin(
    const std::string& path, const std::string& media, std::chrono::milliseconds timeout) {
  // Loading runs the library's constructors. A slow disk is not the game's fault.
  const GuardedCall::Callee callee{
      std::max<std::chrono::milliseconds>(timeout, std::chrono::seconds(2)),
      [&](const GuardedCall& call, const std::string& fault) {
        return cat(path, ": the game ", fault, " in ", call.function);
      }};
  LOCKSTEP_ASSIGN(const Library library,
                  guarded({&callee, "its constructors"}, [&] { return Library::open(path); }));
  const auto entry =
      reinterpret_cast<decltype(&lockstep_plugin)>(library.symbol("lockstep_plugin"));
  if (entry == nullptr) {
    return bad_input(path + ": not a Lockstep plug-in: it exports no function lockstep_plugin");
  }
  auto game = open_table(guarded({&callee, "lockstep_plugin"}, entry), path, media, timeout);
  LOCKSTEP_TRY(at_place(path, game.status()));
  (*game)->library_ = library;
  return game;
}

std::vector<std::string> CompiledGame::code_files() const {
  return library_ ? library_->files() : std::vector{code_path_};
}

absl::StatusOr<std::shared_ptr<CompiledGame>> CompiledGame::open_table(
    const lockstep_game* table, const std::string& code_path, const std::string& media,
    std::chrono::milliseconds timeout) {
  auto game = std::make_shared<CompiledGame>();
  game->code_path_ = code_path;
  game->timeout_ = timeout;
  LOCKSTEP_ASSIGN(game->table_, copy_table(table));
  LOCKSTEP_TRY(check_table(game->table_));
  reserve_stack(kCopiesOnStack * game->table_.state_size +
                2 * game->table_.max_actions * sizeof(Action));
  GameDescription& description = game->description_;
  LOCKSTEP_ASSIGN(description, GameDescription::parse(table->description, "description"));
  if (!description.info.has_goal) description.info.has_goal = game->table_.status != nullptr;
  if (game->table_.describe == nullptr) LOCKSTEP_TRY(check_description(description, game->table_));
  if (description.media) {
    absl::StatusOr<Media> found = find_media(*description.media, media);
    LOCKSTEP_TRY(at_place(description.game, found.status()));
    game->media_ = *std::move(found);
  }
  if (description.scenarios.empty() && game->table_.list_scenarios == nullptr &&
      !description.takes_scenario_files && description.scenario_file_patterns.empty()) {
    description.scenarios = {"default"};
  }
  game->described_count_ = description.scenarios.size();
  if (game->table_.list_scenarios != nullptr) {
    LOCKSTEP_TRY(at_place(description.game, game->list_scenarios()));
  }
  return game;
}

absl::Status CompiledGame::list_scenarios() {
  const GuardedCall::Callee callee{
      timeout_, [&](const GuardedCall& call, const std::string& fault) {
        return cat(description_.game, ": the game ", fault, " in ", call.function);
      }};
  GameInput input("", media_);
  std::string names;
  std::string reason;
  const lockstep_text_sink names_sink = sink_into(names);
  const lockstep_text_sink reason_sink = sink_into(reason);
  const bool listed = guarded({&callee, "list_scenarios"}, [&] {
    return table_.list_scenarios(input.source(), &names_sink, &reason_sink) != 0;
  });
  LOCKSTEP_TRY(input.json_status());
  if (!listed) return bad_input(cat("cannot list its scenarios: ", reason));
  std::vector<std::string>& scenarios = description_.scenarios;
  std::set<std::string> seen(scenarios.begin(), scenarios.end());
  for (const auto name : absl::StrSplit(names, '\n', absl::SkipEmpty())) {
    if (!seen.insert(scenarios.emplace_back(name)).second) {
      return bad_input(cat("the scenario '", excerpt(scenarios.back(), 100), "' is listed twice"));
    }
  }
  return absl::OkStatus();
}

bool CompiledGame::has_scenario(const std::string& scenario) const {
  return std::ranges::count(description_.scenarios, scenario) > 0 ||
         (description_.takes_scenario_files && is_scenario_file(scenario)) ||
         is_file_of_type(description_.scenario_file_patterns, scenario);
}

absl::StatusOr<std::shared_ptr<const Model>> CompiledGame::load(const std::string& scenario) const {
  const std::vector<std::string>& names = description_.scenarios;
  if (scenario.empty()) {
    return names.empty() ? bad_input("name a scenario file with --scenario") : load(names[0]);
  }
  if (!has_scenario(scenario)) {
    return bad_input(
        cat("unknown scenario '", excerpt(scenario, 100), "'", suggestion(scenario, names)));
  }
  const auto index = static_cast<std::size_t>(std::ranges::find(names, scenario) - names.begin());
  if (index == names.size()) {
    GameInput input(scenario, media_);
    LOCKSTEP_TRY(input.read_scenario_file());
    return load_model(input);
  }
  if (index >= described_count_) return load_listed(scenario);
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const Model>& model = described_models_[scenario];
  if (model == nullptr) {
    GameInput input(scenario, media_);
    LOCKSTEP_ASSIGN(model, load_model(input));
  }
  return model;
}

absl::StatusOr<std::shared_ptr<const Model>> CompiledGame::load_listed(
    const std::string& scenario) const {
  std::unique_lock lock(mutex_);
  for (const auto& [name, model] : listed_models_) {
    if (name == scenario) return model;
  }
  lock.unlock();
  GameInput input(scenario, media_);
  LOCKSTEP_ASSIGN(const std::shared_ptr<const Model> model, load_model(input));
  lock.lock();
  listed_models_.emplace_front(scenario, model);
  if (listed_models_.size() > kListedModelsKept) listed_models_.pop_back();
  return model;
}

absl::StatusOr<std::shared_ptr<const Model>> CompiledGame::load_model(GameInput& input) const {
  const std::string& scenario = input.name();
  std::shared_ptr<Model> model(new Model);
  model->game_ = table_;
  model->description_ = description_;
  model->callee_ = {timeout_,
                    [own = model.get()](const GuardedCall& call, const std::string& fault) {
                      return explain_failure(*own, static_cast<const GameCall&>(call), fault);
                    }};
  std::string said;
  const lockstep_text_sink sink = sink_into(said);
  if (table_.load != nullptr) {
    model->model_ = guarded(GameCall{{&model->callee_, "load"}},
                            [&] { return table_.load(input.source(), &sink); });
    LOCKSTEP_TRY(input.json_status());
    if (model->model_ == nullptr) {
      return bad_input(said.starts_with(scenario) ? said : cat(scenario, ": ", said));
    }
    said.clear();
  }
  if (table_.describe != nullptr) {
    guarded(GameCall{{&model->callee_, "describe"}},
            [&] { table_.describe(model->model_, &sink); });
  }
  if (!said.empty()) {
    LOCKSTEP_TRY(model->description_.apply_scenario(said, cat("description of ", scenario)));
  }
  LOCKSTEP_TRY(check_description(model->description_, table_));
  // A function with nothing described is still called, so that what it marks is an error, unless
  // it may be there for another scenario.
  if (describes_scenarios() &&
      (description_.scenarios.size() > 1 || description_.takes_scenario_files ||
       !description_.scenario_file_patterns.empty())) {
    if (model->description_.info.content.empty()) model->game_.reached = nullptr;
    if (model->description_.info.invariants.empty()) model->game_.broken = nullptr;
  }
  LOCKSTEP_TRY(check_values(*model));
  model->scenario_identity_ =
      sha256(cat(description_.game, "\n", table_.packed_size, "\n", table_.key_size, "\n",
                 media_ ? media_->hash.hex() : "", "\n", input.identity()));
  model->identity_ = sha256(cat(model->scenario_identity_.hex(), table_.description, said));
  return model;
}

// Values that are said to be canonical are hashed as they are, so the first ones are tested.
absl::Status CompiledGame::check_values(Model& model) {
  std::string values;
  if (model.game_.values_are_canonical == 0 || !model.values(model.reset(0), values).ok()) {
    return absl::OkStatus();
  }
  const absl::StatusOr<std::string> whole = canonical_json(values);
  const absl::StatusOr<std::string> hashed = canonical_state(values);
  if (!hashed.ok() || *hashed != values) model.game_.values_are_canonical = 0;
  if (!whole.ok() || !hashed.ok()) return absl::OkStatus();
  Children kept(*hashed);
  for (Children member(*whole); member.next();) {
    if (kept.next() && kept.name() == member.name()) continue;
    return bad_input(cat("the state has a member '", member.name(),
                         "', a name that is kept for a volatile field, which is never compared; "
                         "rename it or make it hidden"));
  }
  return absl::OkStatus();
}

}  // namespace lockstep
