#include <fmt/format.h>
#include <fmt/ranges.h>

#include "memory/block_cache.hpp"
#include "memory/context.hpp"
#include "planner/binder/binder.hpp"
#include "storage/catalog/catalog.hpp"
#include "tests/support/catch.hpp"

namespace sortie::engine {
namespace {

std::string inferred_parameter_types(std::string_view sql, std::vector<Type> known = {}) {
    Budget budget(8 * kMiB);
    BlockCache cache(budget, 0);
    Context context(cache);
    const Catalog catalog;
    PlanningMeter meter(budget, {});
    std::size_t offset = 0;
    const BoundStatement bound = bind_statement(*parse_next(sql, offset, budget),
                                                {catalog, context, meter, nullptr, {}, {}, {}, known});
    std::vector<std::string> names;
    names.reserve(bound.parameter_types.size());
    for (const Type type : bound.parameter_types) names.push_back(type_name(type));
    return fmt::format("{}", fmt::join(names, ", "));
}

TEST_CASE("a parameter takes its type from its use") {
    CHECK(inferred_parameter_types("SELECT $1 + 1.5, $2 WHERE $3 LIMIT $4") ==
          "numeric, text, boolean, bigint");
    CHECK(inferred_parameter_types("SELECT 1 = ANY ($1), $3::varchar(2)") == "integer[], text, text");
    CHECK(inferred_parameter_types("SELECT $1 UNION SELECT current_date") == "date");
    CHECK(inferred_parameter_types("SELECT $1 IS NULL OR $1 = 1") == "integer");
    CHECK(inferred_parameter_types("SELECT $1 + $2", {TypeId::kDouble}) ==
          "double precision, double precision");
}

}  // namespace
}  // namespace sortie::engine
