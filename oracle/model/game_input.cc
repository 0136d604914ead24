#include "oracle/model/game_input.h"

#include <algorithm>
#include <deque>

#include "absl/strings/str_replace.h"
#include "base/cat.h"
#include "base/json_document.h"
#include "base/os/file.h"
#include "base/text.h"
#include "oracle/protocol.h"

// A JsonNode, with whatever has been handed out from it.
struct lockstep_json {
  lockstep::JsonService* service;
  lockstep::JsonNode node;
  std::vector<lockstep_json*> children{};
  std::optional<std::string> text{};
};

namespace lockstep {

// JsonNode behind the C interface.
class JsonService {
 public:
  [[nodiscard]] const lockstep_json_reader* reader() const { return &reader_; }

  [[nodiscard]] absl::Status status() const {
    absl::Status first = unparsed_;
    for (const JsonDocument& document : documents_) first.Update(document.status());
    return first;
  }

 private:
  using Kind = JsonNode::Kind;

  static JsonService& behind(const lockstep_json_reader* reader) {
    return *static_cast<JsonService*>(reader->context);
  }

  lockstep_json* keep(JsonNode node) {
    return &nodes_.emplace_back(lockstep_json{this, std::move(node)});
  }

  static lockstep_json* parse(const lockstep_json_reader* reader, const char* text,
                              std::size_t size, const char* name) {
    JsonService& service = behind(reader);
    const std::string_view json(text == nullptr ? "" : text, size);
    absl::StatusOr<JsonDocument> document = JsonDocument::parse(json, name);
    if (document.ok()) {
      return service.keep(service.documents_.emplace_back(*std::move(document)).root());
    }
    service.unparsed_.Update(document.status());
    return service.keep(service.documents_.emplace_back(JsonValue(), name).root());
  }

  static std::int32_t kind(lockstep_json* json) {
    for (std::int32_t kind = LOCKSTEP_JSON_NULL; kind <= LOCKSTEP_JSON_OBJECT; ++kind) {
      if (json->node.is(static_cast<Kind>(kind))) return kind;
    }
    return LOCKSTEP_JSON_ABSENT;
  }
  static_assert(static_cast<int>(Kind::object) == LOCKSTEP_JSON_OBJECT);

  static std::size_t count(lockstep_json* json, std::int32_t expected) {
    if (!json->children.empty() && kind(json) == expected) return json->children.size();
    std::vector<JsonNode> nodes =
        expected == LOCKSTEP_JSON_OBJECT ? json->node.members() : json->node.items();
    for (JsonNode& node : nodes) json->children.push_back(json->service->keep(std::move(node)));
    return nodes.size();
  }

  static lockstep_json* child(lockstep_json* json, std::size_t index) {
    if (index < count(json, kind(json))) return json->children[index];
    json->node.fail(cat("expected at least ", counted(index + 1, "element")));
    return json->service->keep(json->node[cat(index)]);
  }

  static const char* string(lockstep_json* json, std::size_t* size) {
    if (!json->text) json->text = json->node.string();
    if (size != nullptr) *size = json->text->size();
    return json->text->c_str();
  }

  static void allow_only(lockstep_json* json, const char* const* keys, std::size_t count) {
    const std::vector<std::string> known(keys, keys + count);
    for (const JsonNode& member : json->node.members_as_written()) {
      if (std::ranges::count(known, member.key()) > 0) continue;
      member.fail(cat("unknown key", suggestion(member.key(), known)));
    }
  }

  std::deque<JsonDocument> documents_;
  std::deque<lockstep_json> nodes_;
  absl::Status unparsed_;
  const lockstep_json_reader reader_{
      .context = this,
      .parse = parse,
      .ok = [](const lockstep_json_reader* reader) -> std::int32_t {
        return behind(reader).status().ok();
      },
      .kind = kind,
      .member = [](lockstep_json* json,
                   const char* key) { return json->service->keep(json->node[key]); },
      .count = count,
      .child = child,
      .key = [](lockstep_json* json) { return json->node.key().c_str(); },
      .integer = [](lockstep_json* json, std::int64_t low,
                    std::int64_t high) { return json->node.integer(low, high); },
      .boolean = [](lockstep_json* json) -> std::int32_t { return json->node.boolean(); },
      .string = string,
      .choice =
          [](lockstep_json* json, const char* const* names, std::size_t size) {
            return json->node.choice(std::vector<std::string>(names, names + size));
          },
      .allow_only = allow_only,
      .fail = [](lockstep_json* json, const char* message) { json->node.fail(message); },
  };
};

namespace {

const std::uint8_t* bytes_of(const std::string& text) {
  return reinterpret_cast<const std::uint8_t*>(text.c_str());
}

}  // namespace

GameInput::GameInput(std::string name, const std::optional<Media>& media)
    : name_(std::move(name)), json_(std::make_unique<JsonService>()) {
  source_.name = name_.c_str();
  source_.json = json_->reader();
  if (!media) return;
  for (const MediaFile& file : media->files) {
    files_.push_back({file.path.c_str(), bytes_of(file.bytes), file.bytes.size()});
  }
  source_.files = files_.data();
  source_.file_count = files_.size();
  source_.media = files_.empty() ? bytes_of(media->bytes) : nullptr;
  source_.media_size = media->bytes.size();
}

GameInput::~GameInput() = default;

absl::Status GameInput::read_scenario_file() {
  if (is_scenario_file(name_)) {
    LOCKSTEP_ASSIGN(text_, read_text(name_));
    bytes_ = is_regular_file(name_) ? read_file(name_).value_or(*text_) : *text_;
  } else {
    LOCKSTEP_ASSIGN(bytes_, read_file(name_));
    absl::StatusOr<std::string> text = is_regular_file(name_) ? read_text(name_) : *bytes_;
    if (text.ok() && text->find('\0') == std::string::npos) {
      text_ = absl::StrReplaceAll(*text, {{"\r\n", "\n"}});
    }
  }
  source_.bytes = bytes_of(*bytes_);
  source_.bytes_size = bytes_->size();
  source_.text = text_ ? text_->c_str() : nullptr;
  source_.text_size = text_ ? text_->size() : 0;
  return absl::OkStatus();
}

const std::string& GameInput::identity() const {
  return text_ && is_scenario_file(name_) ? *text_ : bytes_ ? *bytes_ : name_;
}

absl::Status GameInput::json_status() const { return json_->status(); }

}  // namespace lockstep
