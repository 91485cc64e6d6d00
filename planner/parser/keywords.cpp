#include "planner/parser/keywords.hpp"

namespace sortie::engine {

std::vector<std::string_view> all_keywords() {
    return {
        "all",       "analyze",   "and",       "any",       "array",       "as",      "asc",      "begin",
        "between",   "bigint",    "boolean",   "by",        "bytea",       "cascade", "case",     "cast",
        "check",     "commit",    "copy",      "create",    "cross",       "current", "database", "date",
        "default",   "delete",    "desc",      "distinct",  "double",      "drop",    "else",     "end",
        "except",    "exists",    "explain",   "false",     "fetch",       "filter",  "first",    "following",
        "from",      "full",      "group",     "having",    "ilike",       "in",      "index",    "inner",
        "insert",    "integer",   "intersect", "interval",  "into",        "is",      "join",     "key",
        "last",      "left",      "like",      "limit",     "natural",     "not",     "null",     "nulls",
        "numeric",   "offset",    "on",        "only",      "or",          "order",   "outer",    "over",
        "partition", "preceding", "precision", "primary",   "range",       "real",    "reset",    "right",
        "rollback",  "row",       "rows",      "select",    "set",         "show",    "smallint", "table",
        "text",      "then",      "ties",      "timestamp", "timestamptz", "true",    "truncate", "unbounded",
        "union",     "unique",    "update",    "using",     "vacuum",      "values",  "varchar",  "view",
        "when",      "where",     "window",    "with",      "within"};
}

}  // namespace sortie::engine
