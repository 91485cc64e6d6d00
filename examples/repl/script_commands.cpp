// The backslash commands that steer a script: branches, variables and other scripts.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "examples/repl/command_arguments.hpp"
#include "examples/repl/missing_features.hpp"
#include "examples/repl/shell.hpp"

namespace repl {

bool Shell::run_branch_command(std::string_view name, std::string_view& line) {
    if (name != "if" && name != "elif" && name != "else" && name != "endif") return false;
    std::string_view arguments = line;
    skip_arguments(line);
    const auto condition = [&] {
        const std::string value =
            fmt::format("{}", fmt::join(take_arguments(arguments, preferences_.variables), " "));
        if (value.starts_with(':') && is_set_by_psql(value.substr(1)))
            throw MissingFeature("the variable " + value.substr(1));
        return parse_switch(fmt::format("\\{} expression", name), value);
    };
    Branches& branches = input_->branches;
    input_->skipped.take();
    if (name == "if") branches.open(condition);
    if (name == "elif") branches.add_branch(condition);
    if (name == "else") branches.add_last_branch();
    if (name == "endif") branches.close();
    return true;
}

void Shell::include_file(const Call& call) {
    constexpr std::size_t kDeepestInclude = 64;
    if (include_depth_ == kDeepestInclude) {
        has_stopped_ = true;
        throw sortie::Error("54001",
                            fmt::format("scripts include each other more than {} deep", kDeepestInclude));
    }
    const std::filesystem::path base =
        call.name == "ir" ? std::filesystem::path(input_->lines.path()).parent_path() : "";
    FileLines lines(base / call.first_argument());
    ++include_depth_;
    run_script(lines);
    --include_depth_;
}

void Shell::set_variable(const Call& call) {
    if (call.arguments.empty()) {
        for (const auto& [name, value] : preferences_.variables)
            standard_output_ << fmt::format("{} = '{}'\n", name, value);
        return;
    }
    const std::string& name = call.arguments[0];
    try {
        assign(preferences_.variables, name,
               fmt::format("{}", fmt::join(std::span(call.arguments).subspan(1), "")));
    } catch (const sortie::Error&) {
        if (name == "AUTOCOMMIT") has_stopped_ = true;  // what follows may count on a rollback
        throw;
    }
}

void Shell::unset_variable(const Call& call) {
    const std::string& name = call.first_argument();
    preferences_.variables.erase(name);
    if (is_switch(name)) preferences_.variables[name] = "off";
}

void Shell::set_from_row(const Call& call) {
    const std::string prefix = call.arguments.empty() ? "" : call.arguments[0];
    run_statement(take_statement(), nullptr, [&](sortie::Result& result) {
        const sortie::Row* row = result.next();
        if (row == nullptr) throw sortie::Error("P0002", "no rows returned for \\gset");
        std::vector<std::optional<std::string>> values(row->size());
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = row->get<std::optional<std::string>>(i);
        if (result.next() != nullptr) throw sortie::Error("P0003", "more than one row returned for \\gset");
        for (std::size_t i = 0; i < values.size(); ++i) {
            const std::string name = prefix + result.columns()[i].name;
            if (is_switch(name)) continue;  // as in psql, data does not steer the shell
            preferences_.variables.erase(name);
            if (values[i]) preferences_.variables[name] = *values[i];
        }
    });
}

void Shell::restrict_commands(const Call& call) {
    const std::string& key = call.first_argument();
    if (call.name == "unrestrict" && restriction_key_ != key) {
        throw sortie::Error("42501", restriction_key_ ? "\\unrestrict: wrong key"
                                                      : "\\unrestrict: not currently in restricted mode");
    }
    restriction_key_ = call.name == "restrict" ? std::optional(key) : std::nullopt;
}

std::string Shell::take_statement() { return input_->buffer.empty() ? sql_ : input_->buffer.take(); }

}  // namespace repl
