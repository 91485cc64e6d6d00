#include "planner/parser/keywords.hpp"

namespace sortie::engine {

std::vector<std::string_view> all_keywords() {
    return {
        "all",       "analyze",     "and",       "any",       "array",     "as",      "asc",     "asof",
        "begin",     "between",     "bigint",    "boolean",   "by",        "bytea",   "cascade", "case",
        "cast",      "check",       "collate",   "collation", "commit",    "copy",    "create",  "cross",
        "cube",      "current",     "database",  "date",      "default",   "delete",  "desc",    "distinct",
        "double",    "drop",        "else",      "end",       "except",    "exclude", "exists",  "explain",
        "false",     "fetch",       "filter",    "first",     "following", "from",    "full",    "group",
        "grouping",  "groups",      "having",    "ignore",    "ilike",     "in",      "index",   "inner",
        "insert",    "integer",     "intersect", "interval",  "into",      "is",      "join",    "key",
        "last",      "lateral",     "left",      "like",      "limit",     "natural", "not",     "null",
        "nulls",     "numeric",     "offset",    "on",        "only",      "or",      "order",   "outer",
        "over",      "partition",   "preceding", "precision", "primary",   "qualify", "range",   "real",
        "recursive", "reset",       "right",     "rollback",  "rollup",    "row",     "rows",    "select",
        "set",       "sets",        "show",      "smallint",  "table",     "text",    "then",    "ties",
        "timestamp", "timestamptz", "true",      "truncate",  "unbounded", "union",   "unique",  "update",
        "using",     "vacuum",      "values",    "varchar",   "view",      "when",    "where",   "window",
        "with",      "within"};
}

}  // namespace sortie::engine
