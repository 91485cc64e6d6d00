#include "types/identifier.hpp"

#include "types/ascii.hpp"

namespace sortie::engine {

bool is_reserved_word(std::string_view word) {
    static constexpr std::string_view kReserved[] = {
        // clang-format off
        "all", "analyse", "analyze", "and", "any", "array", "as", "asc", "asymmetric", "authorization",
        "binary", "both", "case", "cast", "check", "collate", "collation", "column", "concurrently",
        "constraint", "create", "cross", "current_catalog", "current_date", "current_role",
        "current_schema", "current_time", "current_timestamp", "current_user", "default", "deferrable",
        "desc", "distinct", "do", "else", "end", "except", "false", "fetch", "for", "foreign", "freeze",
        "from", "full", "grant", "group", "having", "ilike", "in", "initially", "inner", "intersect",
        "into", "is", "isnull", "join", "lateral", "leading", "left", "like", "limit", "localtime",
        "localtimestamp", "natural", "not", "notnull", "null", "offset", "on", "only", "or", "order",
        "outer", "overlaps", "placing", "primary", "references", "returning", "right", "select",
        "session_user", "similar", "some", "symmetric", "system_user", "table", "tablesample", "then", "to",
        "trailing", "true", "union", "unique", "user", "using", "variadic", "verbose", "when", "where",
        "window", "with"
        // clang-format on
    };
    static_assert(std::ranges::is_sorted(kReserved));
    return std::ranges::binary_search(kReserved, word);
}

std::string quote_identifier(std::string_view name) {
    const auto is_plain = [](char c) { return (c >= 'a' && c <= 'z') || c == '_' || is_digit(c); };
    if (!name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, is_plain) &&
        !is_reserved_word(name)) {
        return std::string(name);
    }
    return in_quotes(name, '"');
}

}  // namespace sortie::engine
