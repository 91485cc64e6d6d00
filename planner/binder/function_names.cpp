#include "planner/binder/function_names.hpp"

#include <algorithm>

#include "planner/binder/set_calls.hpp"
#include "types/aggregate_signature.hpp"
#include "types/ascii.hpp"
#include "types/functions/resolution.hpp"
#include "types/positions.hpp"

namespace sortie::engine {

std::vector<std::string_view> all_function_names() {
    std::vector<std::string_view> names{"coalesce", "nullif",    "pg_typeof",    "generate_series", "unnest",
                                        "read_csv", "read_json", "read_parquet", "grouping"};
    std::ranges::copy(aggregate_and_window_names(), std::back_inserter(names));
    std::ranges::copy(unnested_function_names(), std::back_inserter(names));
    std::ranges::copy(builtin_function_names(), std::back_inserter(names));
    return names;
}

bool hides_host_function(std::string_view name) {
    return is_among(name,
                    "any_value array_agg avg bool_and bool_or count cume_dist dense_rank every first_value "
                    "lag last_value lead max "
                    "median min mode nth_value ntile percent_rank percentile_cont percentile_disc rank "
                    "row_number stddev stddev_pop "
                    "stddev_samp string_agg sum var_pop var_samp variance generate_series unnest");
}

const char* unsupported_overload(std::string_view name, std::span<const Type> types) {
    if (types.empty()) return nullptr;
    const auto takes = [&](TypeId id) { return contains(types, id, &Type::id); };
    const bool takes_fractions =
        std::ranges::all_of(types, is_number) && !std::ranges::all_of(types, is_integer);
    const std::size_t count = types.size();
    if (is_among(name, "time bpchar timestamp timestamptz numeric varchar interval") && count > 1)
        return "with several arguments";
    if (name == "timezone" && takes(TypeId::kTime)) return "of a time of day";
    if (name == "overlaps" && takes(TypeId::kUnknown)) return "of untyped values";
    if (name == "array_fill" && count == 3) return "with lower bounds";

    if (is_among(name, "random gcd lcm") && count == 2 && takes_fractions)
        return "of numbers that are not integers";
    if ((is_among(name, "overlay reverse") || (name == "length" && count == 2)) && takes(TypeId::kBytea))
        return "of bytea in this form";
    return nullptr;
}

}  // namespace sortie::engine
