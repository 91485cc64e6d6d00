#include "planner/parser/keywords.hpp"

namespace sortie::engine {

std::vector<std::string_view> all_keywords() {
    return {"all",       "alter",    "analyze",   "and",         "any",       "array",     "as",
            "asc",       "asof",     "begin",     "between",     "bigint",    "boolean",   "by",
            "bytea",     "cascade",  "case",      "cast",        "check",     "collate",   "collation",
            "column",    "commit",   "conflict",  "constraint",  "copy",      "create",    "cross",
            "cube",      "current",  "database",  "date",        "default",   "delete",    "desc",
            "distinct",  "double",   "drop",      "else",        "end",       "except",    "exclude",
            "exists",    "explain",  "false",     "fetch",       "filter",    "first",     "following",
            "from",      "full",     "group",     "grouping",    "groups",    "having",    "identity",
            "ignore",    "ilike",    "in",        "index",       "inner",     "insert",    "integer",
            "intersect", "interval", "into",      "is",          "join",      "jsonb",     "key",
            "last",      "lateral",  "left",      "like",        "limit",     "natural",   "not",
            "null",      "nulls",    "numeric",   "offset",      "on",        "only",      "or",
            "order",     "outer",    "over",      "partition",   "preceding", "precision", "primary",
            "qualify",   "range",    "real",      "recursive",   "reset",     "returning", "right",
            "rollback",  "rollup",   "row",       "rows",        "savepoint", "select",    "sequence",
            "set",       "sets",     "show",      "smallint",    "table",     "temporary", "text",
            "then",      "ties",     "timestamp", "timestamptz", "true",      "truncate",  "unbounded",
            "union",     "unique",   "update",    "using",       "uuid",      "vacuum",    "values",
            "varchar",   "view",     "when",      "where",       "window",    "with",      "within"};
}

}  // namespace sortie::engine
