#include "cli/command.h"

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdio>

#include "base/cat.h"
#include "base/config.h"
#include "base/os/file.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/reference.h"
#include "replay/trace/trace_reader.h"
#include "report/stale_report.h"

namespace lockstep::cli {
namespace {

// CLI11 would read "010" as octal and wrap "-1" around.
template <class Integer>
absl::Status parse_integer(const std::string& text, Integer& target) {
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  const char* end = text.data() + text.size();
  const auto [rest, error] =
      std::from_chars(text.data() + (hex ? 2 : 0), end, target, hex ? 16 : 10);
  if (error == std::errc() && rest == end) return absl::OkStatus();
  return bad_input(cat("expected a whole number from ", std::numeric_limits<Integer>::min(), " to ",
                       std::numeric_limits<Integer>::max(), ", found '", excerpt(text, 60), "'"));
}

template <class Integer>
Argument integer_option(Command& command, const std::string& names, Integer& target,
                        const std::string& help) {
  const auto take = [&target](const std::string& text) { return parse_integer(text, target); };
  return command.custom(names, take, help).shown_as("N");
}

// The deepest command that the words name, and its full name.
std::pair<CLI::App*, std::string> innermost(CLI::App& root) {
  CLI::App* app = &root;
  std::string name = root.get_name();
  while (!app->get_subcommands().empty()) {
    app = app->get_subcommands().front();
    name += " " + app->get_name();
  }
  return {app, name};
}

std::vector<std::string> subcommand_names(const CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (!command->get_group().empty()) names.push_back(command->get_name());
  }
  return names;
}

std::string usage_problem(const CLI::App& app, const std::string& otherwise) {
  const std::vector<std::string> extra = app.remaining();
  if (extra.empty()) return otherwise;
  if (extra[0].starts_with("-")) {
    std::vector<std::string> names;
    for (const CLI::Option* option : app.get_options()) {
      if (option->get_group().empty()) continue;
      for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
    }
    return cat("unknown option '", extra[0], "'", suggestion(extra[0], names));
  }
  const std::vector<std::string> commands = subcommand_names(app);
  return cat(commands.empty() ? "unexpected argument '" : "unknown command '", extra[0], "'",
             suggestion(extra[0], commands));
}

CommandReference reference_of(const CLI::App& app) {
  CommandReference reference{app.get_name(), app.get_group(), app.get_description(),
                             app.get_footer()};
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group().empty() || option == app.get_help_ptr()) continue;
    std::vector<std::string> names;
    for (const std::string& name : option->get_snames()) names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
    if (names.empty()) names.push_back(option->get_name());
    const bool is_flag = option->get_items_expected_max() == 0;
    reference.options.push_back(
        {names, is_flag ? "" : option->get_type_name(), option->get_description()});
  }
  for (const CLI::App* inner : app.get_subcommands({})) {
    if (!inner->get_group().empty()) reference.commands.push_back(reference_of(*inner));
  }
  return reference;
}

// These two read the parser's own definitions, so they cannot be out of date.
void add_reference_commands(CLI::App& app, Command& root) {
  const auto print = [](const std::string& text) {
    std::fputs(text.c_str(), stdout);
    return ExitCode::passed;
  };
  root.begin_job("Get help");
  Command completion =
      root.subcommand("completion", "Print a script that completes commands in a shell",
                      "source <(lockstep completion bash)");
  const auto shell = std::make_shared<std::string>();
  completion.option("SHELL", *shell, "Which shell").one_of({"bash", "zsh", "fish"}).required();
  completion.on_run(
      [&app, shell, print] { return print(completion_script(reference_of(app), *shell)); });
  root.subcommand("manual", "Print the manual page", "lockstep manual | man -l -")
      .on_run([&app, print] { return print(manual_page(reference_of(app))); });
}

}  // namespace

Argument& Argument::required() {
  option_->required();
  return *this;
}

Argument& Argument::one_of(const std::vector<std::string>& values) {
  option_->check([values](const std::string& text) {
    const bool known = std::find(values.begin(), values.end(), text) != values.end();
    return known ? "" : cat("unknown value '", text, "'", suggestion(text, values));
  });
  return shown_as(join(values, "|"));
}

Argument& Argument::between(std::uint64_t low, std::uint64_t high) {
  option_->check([low, high](const std::string& text) {
    std::uint64_t number = 0;
    const bool fits = parse_integer(text, number).ok() && number >= low && number <= high;
    return fits ? "" : cat("expected a number from ", low, " to ", high, ", found '", text, "'");
  });
  return *this;
}

Argument& Argument::shown_as(const std::string& word) {
  option_->type_name(word);
  return *this;
}

Argument& Argument::excludes(const Argument& other) {
  option_->excludes(other.option_);
  return *this;
}

Argument& Argument::needs(const Argument& other) {
  option_->needs(other.option_);
  return *this;
}

Argument& Argument::hide() {
  option_->group("");
  return *this;
}

Command Command::subcommand(const std::string& name, const std::string& summary,
                            const std::string& example) {
  std::string footer = "Example:\n  ";
  for (const char c : example) footer += c == '\n' ? std::string("\n  ") : std::string(1, c);
  app_->require_subcommand(0, 1);
  CLI::App* const added = app_->add_subcommand(name, summary)->footer(footer);
  return {added->group(app_->get_parent() == nullptr ? shared_->job : "Commands"), shared_};
}

void Command::hide() { app_->group(""); }

Argument Command::flag(const std::string& names, bool& target, const std::string& help) {
  return Argument(app_->add_flag_callback(
      names, [&target] { target = true; }, help));
}

Argument Command::option(const std::string& names, std::string& target, const std::string& help) {
  const auto take = [&target](const std::string& text) {
    target = text;
    return absl::OkStatus();
  };
  return custom(names, take, help);
}

Argument Command::option(const std::string& names, std::vector<std::string>& target,
                         const std::string& help) {
  return Argument(app_->add_option(names, target, help)->allow_extra_args(names[0] != '-'));
}

Argument Command::option(const std::string& names, std::uint64_t& target, const std::string& help) {
  return integer_option(*this, names, target, help);
}

Argument Command::option(const std::string& names, std::optional<std::uint64_t>& target,
                         const std::string& help) {
  const auto take = [&target](const std::string& text) {
    return parse_integer(text, target.emplace());
  };
  return custom(names, take, help).shown_as("N");
}

Argument Command::option(const std::string& names, unsigned& target, const std::string& help) {
  return integer_option(*this, names, target, help);
}

Argument Command::option(const std::string& names, std::int64_t& target, const std::string& help) {
  return integer_option(*this, names, target, help);
}

Argument Command::option(const std::string& names, std::chrono::milliseconds& target,
                         const std::string& help) {
  const auto take = [&target](const std::string& text) -> absl::Status {
    LOCKSTEP_ASSIGN(target, parse_duration(text));
    return absl::OkStatus();
  };
  return custom(names, take, help).shown_as("TIME");
}

Argument Command::custom(const std::string& names,
                         std::function<absl::Status(const std::string&)> take,
                         const std::string& help) {
  const auto callback = [names, take = std::move(take)](const CLI::results_t& words) {
    const absl::Status status = take(words.at(0));
    if (!status.ok()) throw CLI::ValidationError(names, message_of(status));
    return true;
  };
  return Argument(app_->add_option(names, CLI::callback_t(callback), help)->type_name("TEXT"));
}

Argument Command::report(const std::string& names, std::string& path, const std::string& help) {
  // `--html traces/*` must not replace the first of them.
  const auto take = [&path](const std::string& text) {
    path = text;
    return is_named_as_trace(text) ? bad_input(text + " is the name of a trace; name another file")
                                   : absl::OkStatus();
  };
  Argument argument = custom(names, take, help).shown_as("FILE");
  shared_->reports.push_back(app_->get_option(names.substr(0, names.find(','))));
  return argument;
}

void Command::on_run(Action action) {
  app_->callback([chosen = &shared_->chosen, action = std::move(action)] {
    if (!*chosen) *chosen = action;
  });
}

void Command::around_run(Wrapper wrapper) {
  shared_->wrappers.emplace_back(app_, std::move(wrapper));
}

ExitCode run_command_line(int argc, char** argv, void (*add_commands)(Command&)) {
  CLI::App app("Shows that a rebuilt game behaves like the original.", "lockstep");
  app.set_version_flag("--version", "lockstep " LOCKSTEP_VERSION);
  app.get_formatter()->column_width(32);
  Command::Shared shared;
  const Command::Action& chosen = shared.chosen;
  Command root(&app, &shared);
  add_commands(root);
  add_reference_commands(app, root);
  std::string problem;
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return static_cast<ExitCode>(app.exit(error));
    problem = error.what();
  }
  absl::Status outputs;
  for (const CLI::Option* option : shared.reports) {
    for (const std::string& path : option->results()) {
      outputs.Update(remove_stale_report(path));
      // Opening a pipe would wait for its reader, and closing it would end that reader's input.
      const bool is_file = is_regular_file(path) || is_folder(path) || !path_exists(path);
      if (problem.empty() && is_file) outputs.Update(AtomicFile::create(path).status());
    }
  }
  if (!problem.empty() || !chosen) {
    const auto [command, name] = innermost(app);
    if (problem.empty()) problem = "name a command" + suggestion("", subcommand_names(*command));
    return report_error(
        bad_input(cat(usage_problem(*command, problem), "\nsee '", name, " --help'")));
  }
  const auto run = [&] {
    for (const auto& [command, wrapper] : shared.wrappers) {
      if (command->parsed()) return wrapper({argv + 1, argv + argc}, chosen);
    }
    return chosen();
  };
  const absl::StatusOr<ExitCode> result = outputs.ok() ? run() : outputs;
  const ExitCode code = result.ok() ? *result : report_error(result.status());
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return code;
  return report_error(bad_input("cannot write to standard output"));
}

}  // namespace lockstep::cli
