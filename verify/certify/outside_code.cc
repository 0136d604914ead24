#include "verify/certify/outside_code.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "absl/strings/str_join.h"
#include "base/cat.h"
#include "base/os/file.h"
#include "base/text.h"

namespace lockstep {
namespace {

// Files and folders, by their real paths.
class Places {
 public:
  explicit Places(std::span<const std::string> paths) {
    for (const std::string& path : paths) {
      if (std::string real = real_path(path); !real.empty()) paths_.push_back(std::move(real));
    }
  }

  [[nodiscard]] bool hold(const std::string& file) const {
    return std::ranges::any_of(paths_, [&](const std::string& path) {
      return file == path || file.starts_with(path + "/");
    });
  }

 private:
  std::vector<std::string> paths_;
};

// "librules.so.1.2" gives "librules.so"; empty if it is no library's name.
std::string library_name(const std::string& path) {
  const std::string name = file_name_of(path);
  const std::size_t at = (name + ".").find(".so.");
  return at == std::string::npos ? "" : name.substr(0, at + 3);
}

// Whether the package holds this library, and another copy was loaded in its place.
bool displaces_packaged_library(const std::string& path, const UsedFiles& used,
                                const GateContext& context) {
  const std::string name = library_name(path);
  bool is_packaged = false;
  for (const InventoryEntry& entry : context.package_content) {
    if (name.empty() || library_name(entry.path) != name) continue;
    if (used.files.contains(real_path(path_in(context.package_folder, entry.path)))) return false;
    is_packaged = true;
  }
  return is_packaged;
}

// The same for a module that is also installed among an interpreter's own.
bool displaces_packaged_module(const std::string& path, const UsedFiles& used,
                               const GateContext& context) {
  const std::size_t folder = path.rfind("-packages/");  // Python's site-packages and dist-packages.
  if (folder == std::string::npos) return false;
  const std::string module = path.substr(path.find('/', folder));
  return std::ranges::any_of(context.package_content, [&](const InventoryEntry& entry) {
    return ("/" + entry.path).ends_with(module) &&
           !used.files.contains(real_path(path_in(context.package_folder, entry.path)));
  });
}

// A folder such as ~/bin may hold an interpreter too, and makes no installation of all around it.
std::vector<std::string> installations_apart_from_the_user(const GateContext& context) {
  const char* const home = std::getenv("HOME");
  std::vector<std::string> folders = interpreter_installations();
  std::erase_if(folders, [&](const std::string& folder) {
    const Places installation({&folder, 1});
    return installation.hold(real_path(context.plan_folder)) ||
           (home != nullptr && installation.hold(real_path(home)));
  });
  return folders;
}

std::string listed_briefly(const std::vector<std::string>& paths) {
  return excerpt(join(paths, ", "), 600);
}

}  // namespace

void write_outside_files(const UsedFiles& used, std::span<const std::string> tools,
                         const GateContext& context, JsonWriter& record) {
  using enum UsedFiles::Use;
  const Places inside(
      std::vector{context.package_folder, context.scratch_folder, context.evidence_folder});
  const Places inputs(context.inputs), declared(tools), judge_libraries(own_libraries());
  const Places judge(std::vector{context.lockstep});
  const Places interpreters(installations_apart_from_the_user(context));
  std::vector<std::string> code, system_binaries, system_scripts, used_tools, other_data;
  for (const auto& [path, use] : used.files) {
    if (inside.hold(path) || judge.hold(path) || (use != binary && inputs.hold(path))) continue;
    const bool displaces = use == binary ? displaces_packaged_library(path, used, context)
                                         : displaces_packaged_module(path, used, context);
    const bool is_systems = judge_libraries.hold(path) ||
                            ((is_system_file(path) || interpreters.hold(path)) && !displaces);
    if (is_systems) {
      if (use != data) (use == binary ? system_binaries : system_scripts).push_back(path);
    } else {
      auto& list = declared.hold(path) ? used_tools : use == data ? other_data : code;
      list.push_back(context.portable(path));
    }
  }
  record.key("outside").begin_object().field("gap", used.gap).field("code", code);
  record.field("tools", used_tools).field("data", other_data);
  record.field("system_binaries", system_binaries).field("system_scripts", system_scripts);
  record.end_object();
}

void judge_outside_files(const JsonNode& observed, Judgement& judgement) {
  const JsonNode outside = observed["outside"];
  if (!outside.exists()) return;
  if (const std::string gap = outside["gap"].string(); !gap.empty()) {
    judgement.lower(GateStatus::partial, cat("it is not known which code it ran: ", gap));
  }
  if (const auto code = outside["code"].strings(); !code.empty()) {
    judgement.lower(GateStatus::fail,
                    cat("it used code from outside the package: ", listed_briefly(code),
                        "; package it, or name it in \"tools\" if it only drives the test"));
  }
  if (const auto tools = outside["tools"].strings(); !tools.empty()) {
    judgement.limits.push_back("used the plan's tools: " + listed_briefly(tools));
  }
  if (const auto data = outside["data"].strings(); !data.empty()) {
    judgement.limits.push_back("read from outside the package: " + listed_briefly(data));
  }
  std::set<std::string> names;
  for (const std::string& path : outside["system_binaries"].strings()) {
    names.insert(is_system_file(path) && !path.starts_with("/usr/local/") ? file_name_of(path)
                                                                          : path);
  }
  const std::size_t scripts = outside["system_scripts"].items().size();
  if (names.empty() && scripts == 0) return;
  judgement.limits.push_back(cat("used the system's ", absl::StrJoin(names, ", "),
                                 scripts == 0 ? "" : cat(" and ", counted(scripts, "script"))));
}

}  // namespace lockstep
