#include "examples/repl/print_options.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <sortie/error.hpp>

namespace repl {

bool parse_switch(std::string_view name, std::string_view value) {
    // As in psql, any start of a word will do if it is not that of another.
    const auto is_value = [&](const char* word) {
        return strncasecmp(word, value.data(), value.size()) == 0;
    };
    const bool is_on = std::ranges::any_of(std::array{"on", "true", "yes", "1"}, is_value);
    const bool is_off = std::ranges::any_of(std::array{"off", "false", "no", "0"}, is_value);
    if (is_on != is_off) return is_on;
    throw sortie::Error("22023",
                        fmt::format("unrecognized value \"{}\" for \"{}\": on or off expected", value, name));
}

std::string PrintOptions::set(std::string_view name, const std::string* value) {
    const auto flip = [&](bool& option, std::string_view title) {
        option = value != nullptr ? parse_switch(name, *value) : !option;
        return fmt::format("{} is {}.", title, option ? "on" : "off");
    };
    const auto assign = [&](std::string& option, std::string_view title) {
        if (value != nullptr) option = *value;
        return fmt::format("{} is \"{}\".", title, option);
    };
    if (name == "expanded" || name == "x") {
        expands_if_wide = value != nullptr && boost::iequals(*value, "auto");
        if (!expands_if_wide) return flip(expanded, "Expanded display");
        expanded = false;
        return "Expanded display is used automatically.";
    }
    if (name == "tuples_only" || name == "t") return flip(tuples_only, "Tuples only");
    if (name == "footer") return flip(footer, "Default footer");
    if (name == "null") return assign(null, "Null display");
    if (name == "fieldsep") return assign(field_separator, "Field separator");
    if (name == "pager") {
        pager = value != nullptr ? *value == "always" || parse_switch(name, *value) : !pager;
        return pager ? "Pager is used for long output." : "Pager usage is off.";
    }
    if (name == "csv_fieldsep") {
        if (value != nullptr && (value->size() != 1 || value->find_first_of("\"\r\n") == 0))
            throw sortie::Error("22023", "csv_fieldsep must be one byte, and neither a quote nor a line end");
        if (value != nullptr) csv_separator = value->front();
        return fmt::format("Field separator for CSV is \"{}\".", csv_separator);
    }
    if (name != "format") {
        throw sortie::Error(
            "22023", fmt::format("unknown print option \"{}\"", name), {},
            "The options are format, expanded, tuples_only, footer, null, pager, fieldsep and csv_fieldsep.");
    }
    static constexpr auto kFormats =
        std::to_array<std::string_view>({"aligned", "unaligned", "csv", "json", "markdown"});
    if (value != nullptr) {
        const auto* found = std::ranges::find(kFormats, *value);
        if (found == kFormats.end())
            throw sortie::Error("22023", "the formats are aligned, unaligned, csv, json and markdown");
        format = static_cast<Format>(found - kFormats.begin());
    }
    return fmt::format("Output format is {}.", kFormats.at(static_cast<std::size_t>(format)));
}

}  // namespace repl
