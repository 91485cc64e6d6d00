// COPY FROM and COPY TO.

#include <filesystem>

#include "formats/bytes/compression.hpp"
#include "planner/binder/file_scans.hpp"
#include "planner/binder/options.hpp"
#include "planner/binder/projection.hpp"
#include "planner/binder/statement_binder.hpp"
#include "planner/binder/stored_text.hpp"
#include "planner/binder/table_scans.hpp"
#include "types/ascii.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

/// PostgreSQL's own format, which has no FileFormat: CSV's code reads and writes it.
constexpr std::string_view kTextFormat = "text";

std::optional<std::string> explicit_format(const syntax::Copy& copy) {
    const syntax::Option* option = find_option(copy.options, "format");
    if (option == nullptr) return {};
    std::string format = to_lower(text_option(*option));
    if (format == "binary") fail_unsupported(option->name.position, "COPY format binary");
    if (format != kTextFormat && find_format(format) == nullptr)
        fail_at(option->name.position, sqlstate::kInvalidParameterValue, "COPY format \"{}\" not recognized",
                format);
    return format;
}

/// PostgreSQL writes its text format under any name, and scripts rely on that for the usual ones.
std::string_view format_to_write(const std::string& path, const BindEnvironment& environment) {
    const FileFormat* named = format_of_name(path);
    if (named == nullptr) return kTextFormat;
    if (named->is_binary || !compression_of_name(path).empty()) return named->name;
    if (environment.notice) {
        environment.notice(fmt::format(
            "{} is written in the text format (the option FORMAT {} overrides this)", path, named->name));
    }
    return kTextFormat;
}

/// Whatever format_to_write() chose for a file is chosen here too. Of a pipe nothing can be read beforehand.
std::string_view format_to_read(const std::string& pattern, const BindEnvironment& environment) try {
    const Interrupt& interrupt = environment.meter.interrupt();
    const std::string path = FileList({pattern}, environment.memory.budget(), interrupt).paths[0];
    if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return kTextFormat;
    const InputFile input(path, system_files(), environment.memory, interrupt);
    if (const FileFormat& format = format_of_content(input); format.is_binary) return format.name;
    const FileFormat* named = format_of_name(path);
    return named != nullptr && input.is_compressed() && !compression_of_name(path).empty() ? named->name
                                                                                           : kTextFormat;
} catch (const Error& error) {
    if (!is_among(error.sqlstate().substr(0, 2), "22 42 58")) throw;
    return kTextFormat;  // the file may be there by the time that the statement runs
}

/// For each of the file's columns, its position in the table. They are matched by name, or failing that by
/// their order if the format keeps one.
std::vector<std::size_t> match_file_columns(const Scope& file, const Table& table,
                                            const std::vector<std::size_t>& columns, bool has_order) {
    std::vector<std::size_t> matched;
    for (const ScopeColumn& own : file.columns) {
        const auto found = std::ranges::find_if(columns, [&](std::size_t column) {
            const std::string& name = table.columns[column].name;
            return own.ignores_case ? equal_ignoring_case(name, own.name) : name == own.name;
        });
        if (found != columns.end()) {
            matched.push_back(*found);
        } else if (has_order && file.columns.size() == columns.size()) {
            return columns;
        } else {
            throw Error(sqlstate::kBadCopyFileFormat,
                        fmt::format("the file's column \"{}\" is not among those that are loaded", own.name),
                        {}, "To load some of a file's columns, use INSERT INTO ... SELECT ... FROM 'file'.");
        }
    }
    return matched;
}

}  // namespace

StatementBinder::Node StatementBinder::bind_node(const syntax::Copy& copy) {
    const std::optional<std::string> path =
        copy.path ? std::optional(text_known_early(*copy.path, environment_)) : std::nullopt;
    if (path) environment_.require_file_access(*path);
    bound_.reads_file = path && (!copy.query || copy.path->as<syntax::Parameter>());
    if (copy.query) return bind_copy_to(copy, path);

    statement::CopyFrom bound{.table = find_table(copy.table, environment_), .path = path};
    bound.columns = find_table_columns(*bound.table, copy.columns);
    std::vector<std::string> names;
    names.reserve(bound.columns.size());
    for (const std::size_t column : bound.columns) names.push_back(bound.table->columns[column].name);
    std::optional<std::string> format = explicit_format(copy);
    if (!format) format = path ? format_to_read(*path, environment_) : kTextFormat;
    bound.options = bind_copy_options(copy.options, *format, names, true);
    if (!is_among(*format, "text csv")) {
        if (!path) {
            throw Error(sqlstate::kFeatureNotSupported,
                        fmt::format("FORMAT {} with COPY FROM STDIN is not supported", *format),
                        copy.table.position,
                        "Name a file. For JSON that may be a pipe, or '-' for the process's standard input.");
        }
        FileChoice choice{.patterns = {*path}, .format = find_format(*format)};
        if (bound.options.ignores_errors) choice.options.on_error = OnError::kSkip;
        return bind_copy_as_insert(copy, std::move(choice));
    }
    for (std::size_t column = 0; column < bound.table->columns.size(); ++column)
        bound.defaults.push_back(contains(bound.columns, column)
                                     ? Expression{bound.table->columns[column].type, Constant{}}
                                     : default_of(*bound.table, column));
    bound.rules = bind_row_rules(*bound.table, environment_);
    bound_.writes_database = !bound.table->is_temporary;
    return bound;
}

StatementBinder::Node StatementBinder::bind_copy_as_insert(const syntax::Copy& copy, FileChoice choice) {
    statement::Insert bound{start_write(copy.table)};
    const Table& table = *bound.table;
    const std::vector<std::size_t> columns = find_table_columns(table, copy.columns);
    const bool is_binary = choice.format->is_binary;
    for (const std::size_t column : columns) {
        const TableColumn& target = table.columns[column];
        choice.options.types.emplace(to_lower(target.name), target.type);
        if (!target.default_sql.empty()) choice.options.defaulted.push_back(to_lower(target.name));
    }
    choice.options.is_load = true;
    FromTable file = queries_.from().bind_files(std::move(choice));

    std::vector<std::optional<Expression>> given(table.columns.size());
    for (std::size_t i = 0;
         const std::size_t column : match_file_columns(file.scope, table, columns, is_binary)) {
        Operand value{reference_to(file.plan.output[i++], query_)};
        const TableColumn& target = table.columns[column];
        // As in a file of text, a text is read as whatever the column holds.
        if (is_string(value.type()) && !is_string(target.type))
            value.value = typing_.cast(value, target.type, Coercion::kExplicit);
        given[column] = typing_.for_column(std::move(value), target.name, target.type);
    }
    project_with_defaults(file.plan, std::move(given), table);
    bound.rules = bind_row_rules(table, environment_);
    bound.is_copy = true;
    bound.query = finish(std::move(file.plan));
    return bound;
}

StatementBinder::Node StatementBinder::bind_copy_to(const syntax::Copy& copy,
                                                    std::optional<std::string> path) {
    Relation rows = queries_.bind_query(*copy.query);
    const syntax::Option* partitions = find_option(copy.options, "partition_by");
    if (partitions != nullptr && !path)
        fail_unsupported(partitions->name.position, "PARTITION_BY with STDOUT");
    const std::size_t folders = partitions != nullptr ? bind_partitions(*partitions, rows) : 0;

    std::optional<std::string> format = explicit_format(copy);
    if (!format) format = path ? format_to_write(*path, environment_) : kTextFormat;
    CopyOptions options = bind_copy_options(copy.options, *format,
                                            std::span(rows.names).first(rows.names.size() - folders), false);
    const FileFormat* writer = find_format(*format == kTextFormat ? "csv" : *format);
    if (path && options.compression.empty()) options.compression = compression_of_name(*path);
    return statement::CopyTo{{finish(std::move(rows.plan)), std::move(rows.names)},
                             std::move(path),
                             writer,
                             std::move(options),
                             folders};
}

// Sorted rows need one open file and one writer's memory, however many folders there are.
std::size_t StatementBinder::bind_partitions(const syntax::Option& option, Relation& rows) {
    std::vector<syntax::Name> keys = option.columns;
    if (keys.empty()) keys.push_back({text_option(option), option.name.position});
    std::vector<Expression> values;
    values.reserve(rows.plan.output.size());
    for (const ColumnId id : rows.plan.output) values.push_back(reference_to(id, query_));
    for (std::size_t i = 0; i < keys.size(); ++i) {
        const auto stored = std::span(rows.names).first(rows.names.size() - i);
        const auto at = static_cast<std::ptrdiff_t>(position_of(stored, keys[i].text));
        if (at == std::ssize(stored)) {
            fail_at(keys[i].position, sqlstate::kInvalidColumnReference,
                    "PARTITION_BY column \"{}\" not referenced by COPY", keys[i].text);
        }
        if (stored.size() == 1)
            fail_at(keys[i].position, sqlstate::kInvalidColumnReference,
                    "PARTITION_BY leaves the files no column");
        std::rotate(rows.names.begin() + at, rows.names.begin() + at + 1, rows.names.end());
        std::rotate(values.begin() + at, values.begin() + at + 1, values.end());
        values.back() = typing_.cast({values.back()}, TypeId::kText, Coercion::kExplicit);
    }
    project_values(rows.plan, std::move(values), query_);
    Sort sort{.stable = true};
    for (const ColumnId id : std::span(rows.plan.output).last(keys.size())) sort.keys.push_back({id, {}});
    put_above(rows.plan, std::move(sort));
    return keys.size();
}

}  // namespace sortie::engine
