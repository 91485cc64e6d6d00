#include "planner/binder/file_scans.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "formats/bytes/compression.hpp"
#include "planner/binder/options.hpp"
#include "types/array_value.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/text_form.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

constexpr std::string_view kReaderPrefix = "read_";
constexpr std::string_view kOptionsOfAllReaders = "filename hive_partitioning union_by_name";

/// name => value, or name = value.
syntax::Option as_option(const syntax::Expr& arg, const std::string& name,
                         const BindEnvironment& environment) {
    if (!name.empty()) return {{name, arg.position}, text_known_early(arg, environment)};
    const auto* operation = arg.as<syntax::Operation>();
    const auto* column = operation != nullptr && operation->operators[0].text == "="
                             ? arg.args[0].as<syntax::ColumnName>()
                             : nullptr;
    if (column == nullptr)
        fail_at(arg.position, sqlstate::kSyntaxError, "an option needs its name, as in header => true");
    return {{column->column, arg.args[0].position}, text_known_early(arg.args[1], environment)};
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

void set_read_option(ReadOptions& options, const syntax::Option& option, Budget& budget) {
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
        require(options.delimiter != options.quote.value_or('"'),
                "such that the delimiter and the quote differ");
    } else if (name == "header") {
        options.header = boolean_option(option);
    } else if (name == "skip") {
        const std::optional<std::int64_t> lines = parse_whole<std::int64_t>(value);
        require(lines >= 0, "a number of lines");
        options.skip = *lines;
    } else if (name == "null") {
        options.null = value;
    } else if (name == "decimal") {
        require(value == "." || value == ",", "'.' or ','");
        options.decimal_mark = value[0];
    } else if (name == "date_order") {
        require(is_among(to_lower(value), "dmy mdy ymd"), "'DMY', 'MDY' or 'YMD'");
        options.is_year_first = to_lower(value) == "ymd";
        options.date_order = to_lower(value) == "dmy" ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
    } else if (name == "encoding") {
        options.encoding = encoding_option(option);
    } else if (name == "types") {
        options.types = declared_types(option, budget);
    } else if (name == "all_text" || name == "null_padding") {
        (name == "all_text" ? options.all_text : options.null_padding) = boolean_option(option);
    } else if (name == "on_error") {
        require(is_among(value, "stop skip ignore list"), "'stop', 'skip' or 'list'");
        options.on_error = value == "stop"   ? OnError::kStop
                           : value == "list" ? OnError::kList
                                             : OnError::kSkip;
    } else if (name == "filename") {
        options.filename = boolean_option(option);
    } else if (name == "hive_partitioning") {
        options.hive_partitioning = boolean_option(option);
    } else if (name == "union_by_name") {
        require(boolean_option(option), "true: columns are always matched by name");
    }
}

void require_option_of(const FileFormat& format, const syntax::Name& option) {
    if (is_among(option.text, format.read_options) || is_among(option.text, kOptionsOfAllReaders)) return;
    const std::string words = fmt::format("{} {}", format.read_options, kOptionsOfAllReaders);
    std::string names;
    for (const char c : trim_spaces(words)) names += c == ' ' ? ", " : std::string(1, c);
    throw Error(sqlstate::kInvalidParameterValue,
                fmt::format("read_{} has no option \"{}\"", format.name, option.text), option.position,
                fmt::format("The options are {}.", names));
}

/// One path, ARRAY['a', 'b'], or the text of an array that is cast to one.
void add_patterns(const syntax::Expr& paths, const BindEnvironment& environment, FileChoice& choice) {
    const auto* cast = paths.as<syntax::Cast>();
    const syntax::Expr& inner = cast != nullptr ? paths.args[0] : paths;
    choice.is_list = inner.is(syntax::Construct::kArray) || (cast != nullptr && cast->type.is_array);
    if (!choice.is_list) return choice.patterns.push_back(text_known_early(paths, environment));
    if (inner.is(syntax::Construct::kArray)) {
        for (const syntax::Expr& path : inner.args)
            choice.patterns.push_back(text_known_early(path, environment));
        return;
    }
    const Value list = parse_value(text_known_early(inner, environment), array_of(TypeId::kText));
    for (ArrayReader items(TypeId::kText, value_as<std::string_view>(list)); items.next();) {
        if (items.is_null())
            fail_at(paths.position, sqlstate::kNullValueNotAllowed, "a path must not be NULL");
        choice.patterns.emplace_back(items.get<std::string_view>());
    }
}

}  // namespace

std::string text_known_early(const syntax::Expr& expr, const BindEnvironment& environment) {
    if (const auto* cast = expr.as<syntax::Cast>(); cast != nullptr && cast->type.is(TypeId::kText))
        return text_known_early(expr.args[0], environment);
    if (const auto* parameter = expr.as<syntax::Parameter>()) {
        if (parameter->index >= environment.parameter_texts.size()) {
            throw WaitsForValue(
                sqlstate::kIndeterminateDatatype,
                fmt::format("the file is not known until ${} has a value", parameter->index + 1),
                expr.position);
        }
        const std::optional<std::string_view> text = environment.parameter_texts[parameter->index];
        if (!text)
            fail_at(expr.position, sqlstate::kInvalidParameterValue, "${} must be text",
                    parameter->index + 1);
        require_utf8(*text);
        return std::string(*text);
    }
    const auto* literal = expr.as<syntax::Literal>();
    if (literal == nullptr || literal->kind == syntax::Literal::Kind::kNull) {
        fail_at(expr.position, sqlstate::kFeatureNotSupported,
                "the path and the options of a file must be literals or parameters");
    }
    return literal->text;
}

bool reads_files(std::string_view function) {
    return function == syntax::kBarePath ||
           (take_prefix(function, kReaderPrefix) && find_format(function) != nullptr);
}

FileChoice choose_files(const syntax::TableFunction& function, const BindEnvironment& environment) {
    const syntax::Expr& call = function.calls[0];
    const std::string& name = call.as<syntax::FunctionCall>()->name;
    const syntax::CallClauses& clauses = clauses_of(call);
    std::vector<std::string> names = clauses.argument_names;
    names.resize(call.args.size());
    if (names.empty() || !names[0].empty())
        fail_at(call.position, sqlstate::kUndefinedFunction, "{} needs the path of a file first", name);
    if (function.ordinality || clauses.distinct || clauses.filter || clauses.over || !clauses.order.empty())
        fail_unsupported(call.position, "this form of " + name);

    FileChoice choice;
    add_patterns(call.args[0], environment, choice);
    if (choice.patterns.empty())
        fail_at(call.position, sqlstate::kInvalidParameterValue, "the list of files is empty");
    environment.require_file_access(choice.patterns[0]);
    if (name == syntax::kBarePath) return choice;
    choice.format = find_format(name.substr(kReaderPrefix.size()));
    for (std::size_t i = 1; i < names.size(); ++i) {
        const syntax::Option option = as_option(call.args[i], names[i], environment);
        require_option_of(*choice.format, option.name);
        set_read_option(choice.options, option, environment.memory.budget());
    }
    choice.options.filename |= choice.options.on_error == OnError::kList;
    return choice;
}

std::string table_name_for(const syntax::Expr& call) {
    const auto* path = call.args[0].as<syntax::Literal>();
    if (path == nullptr) return call.as<syntax::FunctionCall>()->name;
    return to_lower(std::filesystem::path(without_compression(path->text)).stem().string());
}

}  // namespace sortie::engine
