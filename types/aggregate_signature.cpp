#include "types/aggregate_signature.hpp"

#include <array>

namespace sortie::engine {

std::string_view aggregate_name(AggregateKind kind) {
    static constexpr std::array kNames{
        "count",           "sum",         "avg",        "min",       "max",
        "bool_and",        "bool_or",     "any_value",  "var_pop",   "var_samp",
        "stddev_pop",      "stddev_samp", "string_agg", "array_agg", "percentile_cont",
        "percentile_disc", "mode"};
    return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view window_function_name(WindowKind kind) {
    static constexpr std::array kNames{"row_number",  "rank",       "dense_rank", "percent_rank",
                                       "cume_dist",   "ntile",      "lag",        "lead",
                                       "first_value", "last_value", "nth_value",  "aggregate"};
    return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace sortie::engine
