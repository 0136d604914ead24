#include "cli/reference.h"

#include <functional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/cat.h"
#include "base/config.h"
#include "base/text.h"

namespace lockstep::cli {
namespace {

using Visit = std::function<void(const CommandReference&, const std::string& path)>;

void visit_commands(const CommandReference& command, const std::string& path, const Visit& visit) {
  visit(command, path);
  for (const CommandReference& inner : command.commands)
    visit_commands(inner, cat(path, " ", inner.name), visit);
}

std::string roff(const std::string& text) {
  return "\\&" +
         absl::StrReplaceAll(
             text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"\n", "\n\\&"}});
}

std::string choices_of(const CommandReference::Option& option) {
  return option.value.find('|') == std::string::npos
             ? ""
             : absl::StrReplaceAll(option.value, {{"|", " "}});
}

std::string bash_script(const CommandReference& root) {
  std::string paths;
  std::string values;
  std::string words;
  visit_commands(root, root.name, [&](const CommandReference& command, const std::string& path) {
    if (&command != &root) paths += cat(paths.empty() ? "" : "|", shell_quoted(path));
    std::vector<std::string> options = {"--help"};
    std::vector<std::string> others;
    others.reserve(command.commands.size());
    for (const CommandReference& inner : command.commands) others.push_back(inner.name);
    for (const CommandReference::Option& option : command.options) {
      if (!option.names[0].starts_with('-')) {
        others.push_back(choices_of(option));
        continue;
      }
      options.insert(options.end(), option.names.begin(), option.names.end());
      for (const std::string& name :
           option.value.empty() ? std::vector<std::string>() : option.names) {
        values += cat("    ", shell_quoted(cat(path, " ", name)), ") words='", choices_of(option),
                      "' ;;\n");
      }
    }
    words += cat("      ", shell_quoted(path), ") [[ $typed == -* ]] && words='",
                 join(options, " "), "' || words='", join(others, " "), "' ;;\n");
  });
  // With no word to offer, the shell completes file names.
  return cat(
      "_lockstep() {\n  local named=lockstep typed=${COMP_WORDS[COMP_CWORD]} word words\n"
      "  for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
      "    case \"$named $word\" in ",
      paths,
      ") named+=\" $word\" ;; esac\n  done\n"
      "  case \"$named ${COMP_WORDS[COMP_CWORD-1]}\" in\n",
      values, "    *) case $named in\n", words,
      "    esac ;;\n  esac\n"
      "  COMPREPLY=($(compgen -W \"$words\" -- \"$typed\"))\n}\n"
      "complete -o default -F _lockstep lockstep\n");
}

std::string fish_script(const CommandReference& root) {
  std::string script;
  const auto quoted = [](const std::string& text) {
    return cat("'", absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"'", "\\'"}}), "'");
  };
  visit_commands(root, root.name, [&](const CommandReference& command, const std::string&) {
    const std::string start =
        cat("complete -c lockstep -n ",
            quoted(&command == &root ? "__fish_use_subcommand"
                                     : "__fish_seen_subcommand_from " + command.name));
    for (const CommandReference& inner : command.commands)
      script += cat(start, " -f -a ", inner.name, " -d ", quoted(inner.summary), "\n");
    for (const CommandReference::Option& option : command.options) {
      if (!option.names[0].starts_with('-')) continue;
      script += start;
      for (const std::string& name : option.names)
        script += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      if (!option.value.empty())
        script += choices_of(option).empty() ? " -r" : " -x -a " + quoted(choices_of(option));
      script += cat(" -d ", quoted(option.help), "\n");
    }
  });
  return script;
}

}  // namespace

std::string manual_page(const CommandReference& root) {
  std::string page =
      cat(".TH LOCKSTEP 1 \"\" \"lockstep " LOCKSTEP_VERSION "\"\n.SH NAME\nlockstep \\- ",
          roff(root.summary), "\n.SH SYNOPSIS\n.B lockstep\nCOMMAND [OPTIONS]\n");
  std::string job;
  visit_commands(root, root.name, [&](const CommandReference& command, const std::string& path) {
    if (&command == &root) return;
    if (path == cat(root.name, " ", command.name) && command.job != job)
      page += cat(".SH ", absl::AsciiStrToUpper(job = command.job), "\n");
    page += cat(".SS ", roff(path), "\n", roff(command.summary), ".\n");
    for (const CommandReference::Option& option : command.options) {
      const bool shows_value = option.names[0].starts_with('-') && !option.value.empty();
      page += cat(".TP\n\\fB", roff(join(option.names, ", ")), "\\fR",
                  shows_value ? " " + roff(option.value) : "", "\n", roff(option.help), "\n");
    }
    page += cat(".PP\n.nf\n", roff(command.example), "\n.fi\n");
  });
  return page +
         ".SH SEE ALSO\nThe manual is in share/doc/lockstep. Its page verdicts.md gives the exit "
         "codes.\n";
}

std::string completion_script(const CommandReference& root, const std::string& shell) {
  if (shell == "fish") return fish_script(root);
  return cat(shell == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "",
             bash_script(root));
}

}  // namespace lockstep::cli
