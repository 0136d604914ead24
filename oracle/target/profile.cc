#include "oracle/target/profile.h"

#include <algorithm>
#include <bit>

#include "base/cat.h"
#include "base/json_document.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "oracle/media.h"

namespace lockstep::gdb {
namespace {

constexpr std::int64_t kProfileVersion = 1;
constexpr std::size_t kMaxProfileLayers = 8;

// A profile, then the one that it extends, and so on. The last has the body.
class Layers {
 public:
  struct Layer {
    JsonDocument document;
    std::string path;
  };

  static absl::StatusOr<Layers> load(std::string path) {
    Layers layers;
    while (true) {
      LOCKSTEP_ASSIGN(JsonDocument document, JsonDocument::load(path));
      const JsonNode root = document.root();
      layers.all_.push_back({std::move(document), path});
      root.format_version(kProfileVersion);
      if (root["extends"].exists()) {
        root.allow_only(
            {"version", "extends", "comment", "build", "program", "media", "variables"});
        path = path_in(folder_of(path), root["extends"].string());
        if (!path_exists(path)) root["extends"].fail(cat("there is no file ", path));
        if (layers.all_.size() == kMaxProfileLayers) {
          root["extends"].fail("profiles extend each other in a circle, or too deeply");
        }
      }
      LOCKSTEP_TRY(layers.status());
      if (!root["extends"].exists()) return layers;
    }
  }

  [[nodiscard]] const std::vector<Layer>& all() const { return all_; }
  [[nodiscard]] const Layer& body() const { return all_.back(); }
  /// The first that has the key, or else the body.
  [[nodiscard]] const Layer& with(std::string_view key) const {
    return *std::find_if(all_.begin(), all_.end() - 1,
                         [&](const Layer& layer) { return layer.document.root()[key].exists(); });
  }
  [[nodiscard]] JsonNode operator[](std::string_view key) const {
    return with(key).document.root()[key];
  }
  [[nodiscard]] absl::Status status() const {
    for (const Layer& layer : all_) LOCKSTEP_TRY(layer.document.status());
    return absl::OkStatus();
  }

 private:
  std::vector<Layer> all_;
};

absl::StatusOr<MediaRule> read_pin(const Layers& layers, std::string_view key) {
  MediaRule rule = MediaRule::read(layers[key], folder_of(layers.with(key).path));
  LOCKSTEP_TRY(layers.status());
  return rule;
}

absl::Status other_build(const Layers& layers, const Media& found) {
  JsonWriter remedy;
  remedy.begin_object().field("version", kProfileVersion);
  remedy.field("extends", absolute_path(layers.all().front().path)).key("program").begin_object();
  remedy.field("sha256", std::vector{found.hash.hex()});
  remedy.field("places", std::vector{absolute_path(found.path)}).end_object().end_object();
  return bad_input(cat(
      layers["program"].place(), ": ", found.path, " has the SHA-256 ", found.hash.hex(),
      ", which this profile does not accept. Another build may keep its data at other offsets.\n"
      "Install the build that the profile names (",
      layers["build"].string_or(""),
      "), or save this line as a profile of your own, then run `lockstep check` on it and look "
      "over its values:\n",
      remedy.text()));
}

absl::StatusOr<Media> find_program(const Layers& layers) {
  LOCKSTEP_ASSIGN(const MediaRule rule, read_pin(layers, "program"));
  std::optional<Media> other;
  for (const std::string& place : rule.places) {
    if (!path_exists(place)) continue;
    LOCKSTEP_ASSIGN(std::string && bytes, read_file(place));
    const Digest hash = sha256(bytes);
    Media program{place, std::move(bytes), hash};
    if (std::ranges::find(rule.accepted, hash) != rule.accepted.end()) return program;
    if (!other) other = std::move(program);
  }
  if (other) return other_build(layers, *other);
  return bad_input(cat(layers["program"].place(), ": the program is not installed; looked for ",
                       join(rule.places, ", ")));
}

void read_variables(const JsonNode& node, Variables& variables) {
  for (const JsonNode& variable : node.members()) {
    for (const char* own : {"folder", "home", "media", "program", "seed"}) {
      if (variable.key() == own) variable.fail("Lockstep sets this variable");
    }
    variables[variable.key()] =
        variable.is(JsonNode::Kind::integer) ? variable.json() : variable.string();
  }
}

// Gives the variables of all scenarios, with those that name the originals.
absl::StatusOr<Variables> find_originals(const Layers& layers, const std::string& chosen_media,
                                         Profile& profile) {
  Variables variables{{"folder", absolute_path(folder_of(layers.body().path))}};
  JsonWriter provenance;
  provenance.begin_object();
  if (layers["media"].exists()) {
    LOCKSTEP_ASSIGN(const MediaRule rule, read_pin(layers, "media"));
    LOCKSTEP_ASSIGN(const Media media, find_media(rule, chosen_media));
    variables["media"] = absolute_path(media.path);
    provenance.key("media").raw(media.provenance_json());
  }
  if (layers["program"].exists()) {
    LOCKSTEP_ASSIGN(const Media program, find_program(layers));
    LOCKSTEP_ASSIGN(profile.program, ElfSymbols::read(program.bytes, program.path));
    variables["program"] = absolute_path(program.path);
    provenance.key("program").raw(program.provenance_json());
  }
  if (variables.size() == 1) {
    return bad_input(cat(layers.body().document.root().place(),
                         R"(: expected "program" or "media", to pin the original's SHA-256)"));
  }
  Variables settings;
  for (auto layer = layers.all().rbegin(); layer != layers.all().rend(); ++layer) {
    read_variables(layer->document.root()["variables"], settings);
  }
  if (!settings.empty()) {
    provenance.key("variables").begin_object();
    for (const auto& [name, value] : settings) provenance.field(name, value);
    provenance.end_object();
  }
  variables.merge(settings);
  profile.hello.provenance = provenance.end_object().take();
  return variables;
}

void read_scenarios(const Layers& layers, const Variables& variables, Profile& profile) {
  for (const JsonNode& scenario : layers["scenarios"].members_from(layers["default_scenario"])) {
    scenario.allow_only({"variables"});
    profile.hello.scenarios.push_back(scenario.key());
    read_variables(scenario["variables"], profile.scenarios.emplace_back(variables));
  }
  if (profile.scenarios.empty()) {
    profile.hello.scenarios = {"start"};
    profile.scenarios = {variables};
  }
}

void read_run_control(const JsonNode& body, Profile& profile) {
  const MapContext& context = profile.values.context();
  for (const JsonNode& item : body["setup"].items()) {
    item.allow_only({"monitor", "run_to", "write"});
    SetupStep& step = profile.setup.emplace_back();
    step.monitor = item["monitor"].string_or("");
    if (item["run_to"].exists()) step.run_to = Address::read(item["run_to"], context);
    step.writes = FixedWrite::read_list(item["write"], context);
  }
  const JsonNode tick = body["tick"].required();
  for (const JsonNode& item : tick.is(JsonNode::Kind::array) ? tick.items() : std::vector{tick}) {
    profile.tick.push_back(Address::read(item, context));
  }
  if (profile.tick.empty()) tick.fail("expected at least one address");
  const JsonNode style = body["breakpoints"];
  if (style.exists()) style.allow_only({"hardware", "kind"});
  profile.breakpoints = {style["hardware"].boolean_or(false),
                         static_cast<std::uint64_t>(style["kind"].integer_or(1, 0, 255))};
  profile.block_size = static_cast<std::size_t>(body["block_size"].integer_or(256, 1, 4096));
  if (!std::has_single_bit(profile.block_size)) body["block_size"].fail("expected a power of two");
}

void read_body(const Layers& layers, Profile& profile) {
  const JsonNode body = layers.body().document.root();
  MapContext context;
  context.pointer.width = static_cast<std::uint8_t>(profile.program.word_size);
  if (profile.program.big_endian) context.pointer.order = NumberType::Order::big;
  context.symbol = [&profile](const std::string& name) { return profile.program.find(name); };
  profile.values =
      ValueMap::read(body, folder_of(layers.body().path), std::move(context),
                     {"version", "game", "build", "program", "media", "variables", "scenarios",
                      "default_scenario", "start", "environment", "files", "connect", "setup",
                      "tick", "breakpoints", "block_size", "commands"});
  if (!profile.values.has_values()) body.fail(R"(expected at least one value in "values")");
  profile.launch = LaunchPlan::read(body);
  read_run_control(body, profile);
  profile.commands = CommandMap::read(body["commands"], profile.values.context());

  Hello& hello = profile.hello;
  hello.engine = "gdb";
  hello.game = body["game"].string_or("");
  hello.build = layers["build"].string_or("unnamed");
  hello.capabilities = {"reset", "step", "snapshot", "describe"};
  if (!profile.commands.listed().empty()) hello.capabilities.emplace_back("legal");
  profile.values.describe(hello);
  if (hello.whole_state && profile.commands.is_sampled()) {
    body["whole_state"].fail(R"(a search cannot be complete while an argument has a "sample")");
  }
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Profile>> Profile::load(const std::string& path,
                                                             const std::string& media) {
  LOCKSTEP_ASSIGN(const Layers layers, Layers::load(path));
  const auto profile = std::make_shared<Profile>();
  LOCKSTEP_ASSIGN(const Variables variables, find_originals(layers, media, *profile));
  read_scenarios(layers, variables, *profile);
  read_body(layers, *profile);
  LOCKSTEP_TRY(layers.status());
  for (Variables scenario : profile->scenarios) {
    scenario.emplace("seed", "0");
    LOCKSTEP_TRY(profile->launch.validate(std::move(scenario)));
  }
  return profile;
}

}  // namespace lockstep::gdb
