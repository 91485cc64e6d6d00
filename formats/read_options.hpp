#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "types/time_reader.hpp"
#include "types/time_zone.hpp"
#include "types/type.hpp"

namespace sortie::engine {

enum class OnError : std::uint8_t {
    kStop,
    kSkip,
    kList,  // the table is the list of the bad rows
};

/// What the user has said about some files. The rest is worked out.
struct ReadOptions {
    /// Adds a column with each row's path.
    bool filename = false;
    /// Whether key=value folders are columns. By default they are for globs and lists.
    std::optional<bool> hive_partitioning;

    // For formats of text.

    /// By column name, in lower case.
    std::map<std::string, Type> types;
    /// The types are a table's, whose columns the files need not all have.
    bool is_load = false;
    /// Of those, the names of the ones that have a default. All the files must have each, or none.
    std::vector<std::string> defaulted;
    bool all_text = false;
    std::string encoding = "UTF8";
    OnError on_error = OnError::kStop;
    /// Of a timestamptz that has no offset.
    TimeZone zone;

    // For CSV.

    std::optional<char> delimiter;
    /// 0 for none.
    std::optional<char> quote;
    std::optional<char> escape;
    std::optional<bool> header;
    /// How many lines come before the table.
    std::optional<std::uint64_t> skip;
    std::optional<std::string> null;
    std::optional<char> decimal_mark;
    std::optional<DateOrder> date_order;
    /// date_order is YMD.
    bool is_year_first = false;
    bool null_padding = false;
};

}  // namespace sortie::engine
