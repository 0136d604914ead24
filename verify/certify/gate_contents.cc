#include <algorithm>
#include <map>

#include "base/cat.h"
#include "base/text.h"
#include "evidence/inventory/vault.h"
#include "evidence/yaml/yaml.h"
#include "verify/certify/archive.h"
#include "verify/certify/gate_context.h"

namespace lockstep {
namespace {

struct ContentRules {
  std::vector<std::string> allow;
  std::vector<std::string> require;
  std::vector<std::string> opaque;
  std::vector<std::string> inventories;
};

absl::Status write_originals(const ContentRules& rules, const GateContext& context,
                             JsonWriter& record) {
  record.key("originals").begin_array();
  for (const std::string& path : rules.inventories) {
    LOCKSTEP_ASSIGN(const Inventory inventory, read_vault_inventory(context.path(path)));
    for (const InventoryEntry& entry : inventory) {
      if (entry.size == 0) continue;  // Every empty file has the same hash.
      record.begin_object()
          .field("path", entry.path)
          .field("sha256", entry.hash.hex())
          .end_object();
    }
  }
  record.end_array();
  return absl::OkStatus();
}

absl::Status observe_contents(const ContentRules& rules, const GateContext& context,
                              JsonWriter& record) {
  record.field("allow", rules.allow).field("require", rules.require).field("opaque", rules.opaque);
  LOCKSTEP_TRY(write_originals(rules, context, record));
  record.key("paths").begin_array();
  for (const InventoryEntry& entry : context.package_content) {
    if (entry.kind != InventoryEntry::Kind::folder) record.value(entry.path);
  }
  LOCKSTEP_ASSIGN(const std::string scratch, context.new_folder());
  // A compressed package is written out twice: once as its archive, once as that archive's files.
  LOCKSTEP_ASSIGN(const std::vector<ArchivedFile> files,
                  search_archive(context.package_file, scratch, 2 * context.max_unpacked_bytes));
  record.end_array().key("files").begin_array();
  for (const ArchivedFile& file : files) {
    record.begin_object().field("path", file.path).field("sha256", file.hash.hex());
    if (!file.unreadable.empty()) record.field("unreadable", context.portable(file.unreadable));
    record.end_object();
  }
  record.end_array();
  return absl::OkStatus();
}

GateObserver read_contents(const JsonNode& settings, bool) {
  allow_settings(settings, {"allow", "require", "opaque", "inventories"});
  return std::bind_front(
      observe_contents,
      ContentRules{texts_of(settings["allow"].required()), texts_of(settings["require"]),
                   texts_of(settings["opaque"]), texts_of(settings["inventories"].required())});
}

bool matches_any(const std::vector<std::string>& patterns, const std::string& path) {
  return std::ranges::any_of(patterns, [&](auto& one) { return matches_pattern(one, path); });
}

void judge_paths(const JsonNode& observed, Judgement& judgement) {
  const std::vector<std::string> paths = observed["paths"].required().strings();
  const std::vector<std::string> allow = observed["allow"].strings();
  const std::vector<std::string> require = observed["require"].strings();
  for (const std::string& path : paths) {
    if (matches_any(allow, path) || matches_any(require, path)) continue;
    judgement.lower(GateStatus::fail, cat(path, " is not allowed in the package"));
  }
  for (const std::string& pattern : require) {
    if (std::ranges::none_of(paths, std::bind_front(matches_pattern, pattern))) {
      judgement.lower(GateStatus::fail, cat("the package lacks ", pattern));
    }
  }
}

void judge_contents(const JsonNode& observed, const Digest&, Judgement& judgement) {
  std::map<std::string, std::string> originals;
  for (const JsonNode& original : observed["originals"].required().items()) {
    originals.emplace(original["sha256"].string(), original["path"].string());
  }
  const std::vector<std::string> opaque = observed["opaque"].strings();
  for (const JsonNode& file : observed["files"].required().items()) {
    const std::string path = file["path"].string();
    if (const auto found = originals.find(file["sha256"].string()); found != originals.end()) {
      judgement.lower(GateStatus::fail, cat(path, " is the original's ", found->second));
    }
    if (!file["unreadable"].exists()) continue;
    const std::string what = cat("cannot look inside ", path, ": ", file["unreadable"].string());
    if (matches_any(opaque, path.substr(path.find_last_of("/!") + 1))) {
      judgement.limits.push_back(what);
    } else {
      judgement.lower(GateStatus::fail, what);
    }
  }
  judge_paths(observed, judgement);
  judgement.has_evidence = true;
  judgement.limits.push_back(originals.empty()
                                 ? "no media inventory was given, so no original was looked for"
                                 : cat("looked for whole copies of ",
                                       counted(originals.size(), "original file"),
                                       "; an altered copy or an excerpt would not be found"));
}

}  // namespace

const GateKind kPackageContentsGate = {"package_contents", read_contents, judge_contents};

}  // namespace lockstep
