
#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"
#include "canonical/file_hash.h"
#include "oracle/identity.h"
#include "replay/probes/probes.h"
#include "traverse/space/external_space.h"
#include "traverse/space/space_factory.h"

namespace lockstep {
namespace {

constexpr int kProbeAttempts = 3;

class ExternalSpaceFactory final : public SpaceFactory {
 public:
  ExternalSpaceFactory(const Runtime& runtime, const TraversalOptions& options)
      : options_(options) {
    plan_.runtime = &runtime;
    plan_.alphabet = options.alphabet;
    plan_.max_restarts = options.max_restarts;
    plan_.on_note = options.on_note;
    key = "state_hash";
  }

  absl::Status open() {
    LOCKSTEP_ASSIGN(const Hello hello, introduce());
    if (plan_.alphabet.empty() && !hello.can("legal")) {
      return bad_input(cat(plan_.runtime->spelling(),
                           ": it cannot list its legal commands; give candidates with --alphabet"));
    }
    LOCKSTEP_ASSIGN(plan_.unkeyed, PointerSet::parse(hello.unkeyed));
    info.invariants.emplace_back("undeclared");
    plan_.info = info;
    note_assumptions(hello);
    identify(hello);
    return choose_way_back(hello);
  }

  // A save that lives in one process is of no use to a second.
  [[nodiscard]] MemoryNeeds needs(int /*refinement*/) const override {
    const bool can_share = !plan_.restores || plan_.saves_are_portable;
    return {.threads = can_share ? std::max(1U, options_.threads) : 1,
            .record_size = kExternalKeySize,
            .max_actions = 4096,
            .is_external = true};
  }

  absl::StatusOr<std::unique_ptr<Space>> space(SearchContext& context, const SearchQuery& query,
                                               int /*refinement*/) override {
    return external_space(plan_, query, context.plan,
                          context.cluster.size() > 1 || !options_.work_dir.empty());
  }

 private:
  absl::StatusOr<Hello> introduce() {
    LOCKSTEP_ASSIGN(Session session, plan_.runtime->start());
    LOCKSTEP_TRY(session.reset(options_.start));
    start = session.start();
    if (!session.hello().unkeyed.empty() && session.reply().values.empty()) {
      plan_.note("warning: without values, unkeyed fields stay in the key; the search may not end");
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
    if (plan_.alphabet.empty()) return;
    if (hello.can("legal")) never_complete_because = never_complete_because.value_or("alphabet");
    notes.push_back(cat("Only the ", counted(plan_.alphabet.size(), "command"),
                        " of the alphabet were tried."));
  }

  absl::Status choose_way_back(const Hello& hello) {
    std::optional<std::string> doubt = "the runtime has no save and restore";
    if (hello.can("save") && hello.can("restore")) {
      auto probed = doubt_about_restore(*plan_.runtime, start, plan_.alphabet);
      for (int attempt = 1; attempt < kProbeAttempts && is_runtime_failure(probed.status());
           ++attempt) {
        probed = doubt_about_restore(*plan_.runtime, start, plan_.alphabet);
      }
      if (!is_runtime_failure(probed.status())) LOCKSTEP_TRY(probed.status());
      doubt = probed.value_or("the runtime failed while its restore was being tested");
    }
    plan_.restores = !doubt;
    plan_.saves_are_portable = hello.can("portable_save");
    if (!doubt) return absl::OkStatus();
    notes.push_back(cat("States were reached by reset and replay: ", *doubt, "."));
    plan_.note(cat("using reset and replay, which is slow: ", *doubt));
    return absl::OkStatus();
  }

  void identify(const Hello& hello) {
    const auto digest_of = [](const auto& value) { return sha256(encode(value)).hex(); };
    identity = {
        {"runtime", plan_.runtime->spelling()},
        {"model build", cat(hello.engine, " ", hello.build)},
        {"provenance", digest_of(hello.provenance)},
        {"content", digest_of(std::vector{info.content, info.invariants, hello.unkeyed})},
        {"--alphabet", digest_of(plan_.alphabet)},
    };
    identity["program or profile"] = code_identity(*plan_.runtime).value_or("");
    // The file may be on the runtime's machine only.
    if (is_scenario_file(start.scenario)) {
      identity["scenario data"] = sha256_of_file(start.scenario).value_or(Digest{}).hex();
    }
  }

  const TraversalOptions& options_;
  ExternalGame plan_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<SpaceFactory>> SpaceFactory::open_external(
    const Runtime& runtime, const TraversalOptions& options) {
  auto factory = std::make_unique<ExternalSpaceFactory>(runtime, options);
  LOCKSTEP_TRY(factory->open());
  return std::unique_ptr<SpaceFactory>(std::move(factory));
}

}  // namespace lockstep
