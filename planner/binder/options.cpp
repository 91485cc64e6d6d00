#include "planner/binder/options.hpp"

#include <algorithm>

#include "formats/file_format.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

std::vector<bool> column_flags(const syntax::Option& option, std::span<const std::string> columns) {
    if (option.columns.empty() && option.value != "*") {
        fail_at(option.name.position, sqlstate::kInvalidParameterValue,
                "argument to option \"{}\" must be a list of column names", option.name.text);
    }
    std::vector<bool> flags(columns.size(), option.columns.empty());
    for (const syntax::Name& name : option.columns) {
        const auto found = std::ranges::find(columns, name.text);
        if (found == columns.end()) {
            fail_at(name.position, sqlstate::kInvalidColumnReference,
                    "{} column \"{}\" not referenced by COPY", to_upper(option.name.text), name.text);
        }
        flags[static_cast<std::size_t>(found - columns.begin())] = true;
    }
    return flags;
}

/// Whether it is an option of other formats only.
bool is_foreign_option(std::string_view option, std::string_view format) {
    const auto has_it = [&](const FileFormat* own) { return is_among(option, own->write_options); };
    return !has_it(find_format(format == "text" ? "csv" : format)) &&
           std::ranges::any_of(all_formats(), has_it);
}

void check_copy_characters(const CopyOptions& options) {
    const auto require = [](bool holds, std::string_view message) {
        if (!holds) fail(sqlstate::kInvalidParameterValue, "{}", message);
    };
    const auto is_in = [](char character, std::string_view text) {
        return text.find(character) != std::string_view::npos;
    };
    require(!is_in(options.delimiter, "\r\n"), "COPY delimiter cannot be newline or carriage return");
    require(!is_in(options.quote, "\r\n") && !is_in(options.escape, "\r\n"),
            "COPY quote and escape cannot be newline or carriage return");
    require(options.null.find_first_of("\r\n") == std::string::npos,
            "COPY null representation cannot use newline or carriage return");
    require(options.csv || !is_in(options.delimiter, "\\.abcdefghijklmnopqrstuvwxyz0123456789"),
            fmt::format("COPY delimiter cannot be \"{}\"", options.delimiter));
    require(!options.csv || options.delimiter != options.quote, "COPY delimiter and quote must be different");
    require(!is_in(options.delimiter, options.null),
            "COPY delimiter character must not appear in the NULL specification");
    require(!options.csv || !is_in(options.quote, options.null),
            "CSV quote character must not appear in the NULL specification");
}

}  // namespace

bool boolean_option(const syntax::Option& option) {
    const std::string value = to_lower(option.value.value_or("true"));
    if (!is_among(value, "true on 1 false off 0"))
        fail_at(option.name.position, sqlstate::kSyntaxError, "{} requires a Boolean value",
                option.name.text);
    return is_among(value, "true on 1");
}

char character_option(const syntax::Option& option) {
    if (text_option(option).size() != 1)
        fail_at(option.name.position, sqlstate::kFeatureNotSupported,
                "{} must be a single one-byte character", option.name.text);
    return option.value->front();
}

std::string encoding_option(const syntax::Option& option) {
    std::string name = to_upper(text_option(option));
    std::erase_if(name, [](char character) { return character == '-' || character == '_'; });
    if (is_among(name, "UTF8 UNICODE")) return "UTF8";
    if (is_among(name, "LATIN1 ISO88591")) return "LATIN1";
    if (is_among(name, "WIN1252 WINDOWS1252 CP1252")) return "WIN1252";
    if (name == "UTF16") return "UTF-16";
    throw Error(sqlstate::kFeatureNotSupported,
                fmt::format("encoding \"{}\" is not supported", *option.value), option.name.position,
                "The encodings are UTF8, LATIN1, WIN1252 and UTF16.");
}

const syntax::Option* find_option(std::span<const syntax::Option> options, std::string_view name) {
    const auto found =
        std::ranges::find_if(options, [&](const syntax::Option& own) { return own.name.text == name; });
    return found != options.end() ? &*found : nullptr;
}

CopyOptions bind_copy_options(std::span<const syntax::Option> options, std::string_view format,
                              std::span<const std::string> columns, bool is_from) {
    using enum CopyOptions::Header;
    CopyOptions bound;
    if (format == "csv") bound = {.csv = true, .delimiter = ',', .null = ""};
    bound.force_quote = bound.force_not_null = bound.force_null = std::vector<bool>(columns.size());
    std::optional<char> escape;
    for (const syntax::Option& option : options) {
        const std::string& name = option.name.text;
        const auto refuse_if = [&](bool is_wrong, std::string_view problem) {
            if (is_wrong)
                fail_at(option.name.position, sqlstate::kFeatureNotSupported, "COPY {} {}", to_upper(name),
                        problem);
        };
        if (find_option(options, name) != &option)
            fail_at(option.name.position, sqlstate::kSyntaxError, "conflicting or redundant options");
        refuse_if(is_among(name, "default on_error reject_limit log_verbosity"), "is not supported");
        refuse_if(is_foreign_option(name, format), fmt::format("cannot be used with FORMAT {}", format));
        refuse_if(!bound.csv && is_among(name, "quote escape force_quote force_not_null force_null"),
                  "requires CSV mode");
        refuse_if(
            is_from &&
                is_among(name, "force_quote escape_formulas compression partition_by array row_group_size"),
            "cannot be used with COPY FROM");
        refuse_if(!is_from && is_among(name, "force_not_null force_null"), "cannot be used with COPY TO");
        if (name == "delimiter") {
            bound.delimiter = character_option(option);
        } else if (name == "quote") {
            bound.quote = character_option(option);
        } else if (name == "escape") {
            escape = character_option(option);
        } else if (name == "null") {
            bound.null = text_option(option);
        } else if (name == "header") {
            bound.header = to_lower(option.value.value_or("")) == "match" ? kMatch
                           : boolean_option(option)                       ? kPresent
                                                                          : kNone;
            refuse_if(!is_from && bound.header == kMatch, "MATCH cannot be used with COPY TO");
        } else if (is_among(name, "force_quote force_not_null force_null")) {
            (name == "force_quote"  ? bound.force_quote
             : name == "force_null" ? bound.force_null
                                    : bound.force_not_null) = column_flags(option, columns);
        } else if (name == "escape_formulas") {
            bound.escape_formulas = boolean_option(option);
        } else if (name == "encoding") {
            bound.encoding = encoding_option(option);
            refuse_if(!is_from && bound.encoding != "UTF8", "other than UTF8 is not supported with COPY TO");
        } else if (name == "compression") {
            bound.compression = to_lower(text_option(option));
        } else if (name == "row_group_size") {
            bound.row_group_size = parse_whole<std::size_t>(text_option(option));
            if (bound.row_group_size.value_or(0) == 0)
                fail_at(option.name.position, sqlstate::kInvalidParameterValue,
                        "ROW_GROUP_SIZE must be a positive number of rows");
        } else if (name == "array") {
            bound.is_array = boolean_option(option);
        } else if (!is_among(name, "format freeze partition_by")) {
            fail_at(option.name.position, sqlstate::kSyntaxError, "option \"{}\" not recognized", name);
        }
    }
    bound.escape = escape.value_or(bound.quote);
    check_copy_characters(bound);
    return bound;
}

statement::Explain bind_explain_options(std::span<const syntax::Option> options) {
    statement::Explain explain;
    for (const syntax::Option& option : options) {
        const std::string& name = option.name.text;
        if (name == "format") {
            const std::string format = to_lower(text_option(option));
            if (!is_among(format, "text json"))
                fail_at(option.name.position, sqlstate::kFeatureNotSupported,
                        "EXPLAIN format {} is not supported", format);
            explain.json = format == "json";
        } else if (is_among(name, "analyze costs timing timeline summary")) {
            (name == "analyze"    ? explain.analyze
             : name == "costs"    ? explain.costs
             : name == "timing"   ? explain.timing
             : name == "timeline" ? explain.timeline
                                  : explain.summary) = boolean_option(option);
        } else if (!is_among(name, "verbose buffers settings wal generic_plan serialize memory")) {
            fail_at(option.name.position, sqlstate::kSyntaxError, "unrecognized EXPLAIN option \"{}\"", name);
        } else if (name == "serialize" ? option.value != "none" && option.value != "off"
                                       : boolean_option(option)) {
            fail_at(option.name.position, sqlstate::kFeatureNotSupported, "EXPLAIN {} is not supported",
                    to_upper(name));
        }
    }
    if (explain.timeline && !(explain.analyze && explain.json))
        fail(sqlstate::kInvalidParameterValue, "EXPLAIN option TIMELINE requires ANALYZE and FORMAT JSON");
    return explain;
}

const std::string& text_option(const syntax::Option& option) {
    if (!option.value)
        fail_at(option.name.position, sqlstate::kSyntaxError, "{} requires a parameter", option.name.text);
    return *option.value;
}

}  // namespace sortie::engine
