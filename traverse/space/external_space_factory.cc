#include "absl/strings/str_split.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"
#include "canonical/file_hash.h"
#include "oracle/identity.h"
#include "replay/probes/probes.h"
#include "traverse/search/checkpoint.h"
#include "traverse/space/external_space.h"
#include "traverse/space/space_factory.h"

namespace lockstep {
namespace {

class ExternalSpaceFactory final : public SpaceFactory {
 public:
  ExternalSpaceFactory(const Runtime& runtime, const TraversalOptions& options)
      : options_(options) {
    game_.runtime = &runtime;
    game_.alphabet = alphabet = options.alphabet;
    game_.restarts.most = options.max_restarts;
    game_.restarts.on_restart = [this](const std::string& text) { game_.note(text); };
    game_.on_note = options.on_note;
    key = "state_hash";
  }

  absl::Status open() {
    LOCKSTEP_ASSIGN(const Hello hello, introduce());
    if (game_.alphabet.empty() && !hello.can("legal")) {
      return bad_input(cat(game_.runtime->spelling(),
                           ": it cannot list its legal commands; give candidates with --alphabet"));
    }
    LOCKSTEP_ASSIGN(game_.unkeyed, PointerSet::parse(hello.unkeyed));
    info.invariants.emplace_back("undeclared");
    game_.info = info;
    if (!options_.seek || options_.proves_when_dry) note_assumptions(hello);
    identify(hello);
    if (!options_.work_dir.empty()) LOCKSTEP_TRY(identify_loaded_code());
    can_restore_ = hello.can("save") && hello.can("restore");
    game_.saves_are_portable = hello.can("portable_save");
    return absl::OkStatus();
  }

  absl::Status probe(const Runtime& runtime, bool tests_legal) override {
    LOCKSTEP_TRY(choose_way_back());
    return tests_legal && alphabet.empty() ? check_legal_lists(runtime, start, game_.restores)
                                           : absl::OkStatus();
  }

  // A save that lives in one process is of no use to a second.
  [[nodiscard]] MemoryNeeds needs(int /*refinement*/) const override {
    const bool can_share = !game_.restores || game_.saves_are_portable;
    return {.threads = can_share ? std::max(1U, options_.threads) : 1,
            .record_size = kExternalKeySize,
            .max_actions = 4096,
            .is_external = true};
  }

  absl::StatusOr<std::unique_ptr<Space>> space(SearchContext& context, const SearchQuery& query,
                                               int /*refinement*/) override {
    return external_space(game_, query, context.plan,
                          context.cluster.size() > 1 || !options_.work_dir.empty());
  }

  [[nodiscard]] seek::Game seekable(const SearchQuery& query) override {
    return seek::external_game(game_, query);
  }

 private:
  absl::StatusOr<Hello> introduce() {
    LOCKSTEP_ASSIGN(Session session, game_.runtime->start());
    LOCKSTEP_TRY(session.reset(options_.start));
    start = session.start();
    shows_status = session.reply().status.has_value();
    shows_reached = !session.reply().reached.empty();
    if (!options_.seek && !session.hello().unkeyed.empty() && session.reply().values.empty()) {
      game_.note("warning: without values, unkeyed fields stay in the key; the search may not end");
    }
    LOCKSTEP_ASSIGN(info, session.describe());
    LOCKSTEP_TRY(session.close());
    return session.hello();
  }

  void note_assumptions(const Hello& hello) {
    if (hello.whole_state) {
      notes.emplace_back(
          "The state hash is assumed to cover the whole state; a sample of repeated states was "
          "expanded again to test that, and `lockstep check` tests it further.");
    } else {
      never_complete_because = "partial_state";
    }
    if (hello.can("sample")) never_complete_because = never_complete_because.value_or("sampled");
    if (game_.alphabet.empty()) return;
    if (hello.can("legal")) never_complete_because = never_complete_because.value_or("alphabet");
    notes.push_back(cat("Only the ", counted(game_.alphabet.size(), "command"),
                        " of the alphabet were tried."));
  }

  absl::Status choose_way_back() {
    std::optional<std::string> doubt = "the runtime has no save and restore";
    if (can_restore_) {
      doubt = "the runtime failed while its restore was being tested";
      LOCKSTEP_TRY(run_probe(*game_.runtime, "restore", [&]() -> absl::Status {
        LOCKSTEP_ASSIGN(doubt, doubt_about_restore(*game_.runtime, start, alphabet));
        return absl::OkStatus();
      }));
    }
    game_.restores = !doubt;
    if (!doubt) return absl::OkStatus();
    notes.push_back(cat("States were reached by reset and replay: ", *doubt, "."));
    game_.note(cat("using reset and replay, which is slow: ", *doubt));
    return absl::OkStatus();
  }

  void identify(const Hello& hello) {
    const auto digest_of = [](const auto& value) { return sha256(encode(value)).hex(); };
    identity = {
        {"runtime", game_.runtime->spelling()},
        {"model build", cat(hello.engine, " ", hello.build)},
        {"provenance", digest_of(hello.provenance)},
        {"content", digest_of(std::vector{info.content, info.invariants, hello.unkeyed})},
        {"--alphabet", digest_of(game_.alphabet)},
    };
    identity["program or profile"] = hashes_of_named_files(*game_.runtime).value_or("");
    // The file may be on the runtime's machine only.
    if (is_scenario_file(hello, start.scenario)) {
      identity["scenario data"] = sha256_of_file(start.scenario).value_or(Digest{}).hex();
    }
    // Checkpoints hold one digest of the list of those files' hashes.
    std::string& files = identity["program or profile"];
    const std::vector<std::string> hashes =
        absl::StrSplit(files, absl::ByLength(64), absl::SkipEmpty());
    files = digest_of(hashes);
  }

  absl::Status identify_loaded_code() {
    LOCKSTEP_ASSIGN(const CodeIdentity loaded,
                    code_identity(*game_.runtime, start, game_.alphabet));
    identity[kLoadedCodeSetting] = loaded.digest;
    if (loaded.digest.empty()) {
      game_.note("a checkpoint cannot know the runtime's code: " + loaded.unknown_because);
    }
    return absl::OkStatus();
  }

  const TraversalOptions& options_;
  ExternalGame game_;
  bool can_restore_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<SpaceFactory>> SpaceFactory::open_external(
    const Runtime& runtime, const TraversalOptions& options) {
  auto factory = std::make_unique<ExternalSpaceFactory>(runtime, options);
  LOCKSTEP_TRY(factory->open());
  return std::unique_ptr<SpaceFactory>(std::move(factory));
}

}  // namespace lockstep
