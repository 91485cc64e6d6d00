#include "planner/binder/csv_scan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "formats/csv/csv_source.hpp"
#include "planner/binder/options.hpp"
#include "planner/binder/table_scans.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

constexpr auto kCsvOptionNames =
    std::to_array<std::string_view>({"delimiter", "quote", "escape", "header", "skip", "null", "decimal",
                                     "date_order", "encoding", "types", "all_text", "null_padding"});

/// The file's columns must be known before the query can be bound.
const std::string& literal_text(const syntax::Expr& expr) {
    const auto* literal = expr.as<syntax::Literal>();
    if (literal == nullptr || literal->kind == syntax::Literal::Kind::kNull)
        fail_at(expr.position, sqlstate::kFeatureNotSupported, "the arguments of read_csv must be literals");
    return literal->text;
}

/// name => value, or name = value.
syntax::Option as_option(const syntax::Expr& arg, const std::string& name) {
    if (!name.empty()) return {{name, arg.position}, literal_text(arg)};
    const auto* operation = arg.as<syntax::Operation>();
    const auto* column = operation != nullptr && operation->operators[0].text == "="
                             ? arg.args[0].as<syntax::ColumnName>()
                             : nullptr;
    if (column == nullptr)
        fail_at(arg.position, sqlstate::kSyntaxError,
                "an option of read_csv needs its name, as in header => true");
    return {{column->column, arg.args[0].position}, literal_text(arg.args[1])};
}

/// They are written as in CREATE TABLE.
std::map<std::string, Type> declared_types(const syntax::Option& option, Budget& budget) {
    try {
        const std::string sql = fmt::format("CREATE TABLE t ({})", *option.value);
        std::size_t offset = 0;
        const ParsedStatement parsed = *parse_next(sql, offset, budget);
        const auto& table = std::get<syntax::CreateTable>(parsed.tree->node);
        std::map<std::string, Type> types;
        bool is_plain = offset == sql.size() && !table.query && table.constraints.empty();
        for (const syntax::ColumnDefinition& column : table.columns)
            is_plain = types.emplace(to_lower(column.name.text), column.type).second && is_plain &&
                       column.constraints.empty() && !column.default_value && !column.is_serial &&
                       column.identity == Identity::kNone;
        if (!is_plain) fail(sqlstate::kSyntaxError, "each column needs a type, once, and nothing else");
        return types;
    } catch (const Error& error) {
        throw Error(error.sqlstate(), fmt::format("in the option types: {}", error.what()),
                    option.name.position, "Write it like this: types => 'zip text, price numeric'.");
    }
}

void set_csv_option(CsvOptions& options, const syntax::Option& option, Budget& budget) {
    const std::string& name = option.name.text;
    const std::string& value = *option.value;
    const auto require = [&](bool holds, std::string_view what) {
        if (!holds)
            fail_at(option.name.position, sqlstate::kInvalidParameterValue, "the option {} must be {}", name,
                    what);
    };
    if (name == "delimiter" || name == "quote" || name == "escape") {
        const char character = value == "\\t"                     ? '\t'
                               : name == "quote" && value.empty() ? '\0'
                                                                  : character_option(option);
        require(character != '\n' && character != '\r', "other than a line end");
        if (name == "delimiter") options.delimiter = character;
        if (name == "quote") options.quote = character;
        if (name == "escape") options.escape = character;
        require(options.delimiter != options.quote, "such that the delimiter and the quote differ");
    } else if (name == "header") {
        options.header = boolean_option(option);
    } else if (name == "skip") {
        const std::optional<std::int64_t> lines = read_csv_integer(value);
        require(lines >= 0, "a number of lines");
        options.skip = *lines;
    } else if (name == "null") {
        options.null = value;
    } else if (name == "decimal") {
        require(value == "." || value == ",", "'.' or ','");
        options.decimal_mark = value[0];
    } else if (name == "date_order") {
        require(is_among(to_lower(value), "dmy mdy"), "'DMY' or 'MDY'");
        options.date_order = to_lower(value) == "dmy" ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
    } else if (name == "encoding") {
        options.encoding = encoding_option(option);
    } else if (name == "types") {
        options.types = declared_types(option, budget);
    } else if (name == "all_text" || name == "null_padding") {
        (name == "all_text" ? options.all_text : options.null_padding) = boolean_option(option);
    } else {
        throw Error(sqlstate::kInvalidParameterValue, fmt::format("read_csv has no option \"{}\"", name),
                    option.name.position,
                    fmt::format("The options are {}.", fmt::join(kCsvOptionNames, ", ")));
    }
}

}  // namespace

FromTable scan_csv(const syntax::TableFunction& function, const syntax::Alias& alias,
                   const BindEnvironment& environment, Query& query) {
    const syntax::Expr& call = function.calls[0];
    const syntax::CallClauses& clauses = clauses_of(call);
    std::vector<std::string> names = clauses.argument_names;
    names.resize(call.args.size());
    if (names.empty() || !names[0].empty())
        fail_at(call.position, sqlstate::kUndefinedFunction, "read_csv needs the path of a file first");
    if (function.ordinality || clauses.distinct || clauses.filter || clauses.over || !clauses.order.empty())
        fail_unsupported(call.position, "this form of read_csv");
    const std::string& path = literal_text(call.args[0]);
    environment.require_file_access(path);
    CsvOptions options;
    for (std::size_t i = 1; i < names.size(); ++i)
        set_csv_option(options, as_option(call.args[i], names[i]), environment.memory.budget());

    const auto known = environment.pipes.find(path);
    const auto input = known != environment.pipes.end()
                           ? known->second
                           : std::make_shared<CsvInput>(path, environment.memory);
    if (input->size() == 0) environment.pipes.emplace(path, input);
    options.zone = query.zone;
    FromTable table = scan_source(
        open_csv_source(input, std::move(options), environment.notice, environment.memory), query);
    for (ScopeColumn& column : table.scope.columns) column.ignores_case = true;
    table.scope.rename(
        {alias.name.empty() ? to_lower(std::filesystem::path(path).stem().string()) : alias.name,
         alias.columns});
    return table;
}

}  // namespace sortie::engine
