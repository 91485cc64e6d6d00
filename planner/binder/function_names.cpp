#include "planner/binder/function_names.hpp"

#include <algorithm>
#include <array>

#include "types/ascii.hpp"
#include "types/functions/resolution.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

constexpr auto kAggregateSynonyms = std::to_array<std::pair<std::string_view, AggregateKind>>({
    {"every", AggregateKind::kBoolAnd},
    {"variance", AggregateKind::kVarSamp},
    {"stddev", AggregateKind::kStddevSamp},
    {"median", AggregateKind::kPercentileCont},
});

template <TypeId... kIds>
constexpr std::array<Type, sizeof...(kIds)> kTypeList{kIds...};

template <TypeId... kIds>
constexpr Signature taking(Type result) {
    return {kTypeList<kIds...>, result};
}

constexpr Type kArrayFirst[] = {kAnyArray, TypeId::kInteger, kAnyArray};

/// The first `count` of: an array, an integer and an array.
constexpr Signature taking_array(std::size_t count, Type result) { return {{kArrayFirst, count}, result}; }

}  // namespace

std::optional<AggregateKind> find_aggregate(std::string_view name) {
    for (int number = 0; number <= static_cast<int>(AggregateKind::kMode); ++number) {
        if (const auto kind = static_cast<AggregateKind>(number); aggregate_name(kind) == name) return kind;
    }
    for (const auto& [synonym, kind] : kAggregateSynonyms) {
        if (synonym == name) return kind;
    }
    return {};
}

std::optional<WindowKind> find_window_function(std::string_view name) {
    for (int number = 0; number < static_cast<int>(WindowKind::kAggregate); ++number) {
        if (const auto kind = static_cast<WindowKind>(number); window_function_name(kind) == name)
            return kind;
    }
    return {};
}

std::span<const Signature> signatures_of(AggregateKind kind) {
    using enum TypeId;
    static constexpr Signature kCount[] = {taking<>(kBigint), taking<kUnknown>(kBigint),
                                           taking_array(1, kBigint)};
    static constexpr Signature kSum[] = {taking<kSmallint>(kBigint),  taking<kInteger>(kBigint),
                                         taking<kBigint>(kNumeric),   taking<kReal>(kReal),
                                         taking<kDouble>(kDouble),    taking<kNumeric>(kNumeric),
                                         taking<kInterval>(kInterval)};
    static constexpr Signature kAverage[] = {taking<kSmallint>(kNumeric), taking<kInteger>(kNumeric),
                                             taking<kBigint>(kNumeric),   taking<kDouble>(kDouble),
                                             taking<kNumeric>(kNumeric),  taking<kInterval>(kInterval)};
    static constexpr Signature kSpread[] = {taking<kNumeric>(kNumeric), taking<kDouble>(kDouble)};
    static constexpr Signature kLogic[] = {taking<kBoolean>(kBoolean)};
    static constexpr Signature kJoined[] = {taking<kText, kText>(kText), taking<kBytea, kBytea>(kBytea)};
    static constexpr Signature kGathered[] = {taking<kUnknown>(kAnyArray)};
    static constexpr Signature kInterpolated[] = {taking<kDouble>(kDouble), taking<kInterval>(kInterval)};
    static constexpr Signature kPicked[] = {taking<kUnknown>(kAnyElement), taking_array(1, kAnyArray)};
    switch (kind) {
        case AggregateKind::kCount: return kCount;
        case AggregateKind::kSum: return kSum;
        case AggregateKind::kAvg: return kAverage;
        case AggregateKind::kBoolAnd:
        case AggregateKind::kBoolOr: return kLogic;
        case AggregateKind::kVarPop:
        case AggregateKind::kVarSamp:
        case AggregateKind::kStddevPop:
        case AggregateKind::kStddevSamp: return kSpread;
        case AggregateKind::kStringAgg: return kJoined;
        case AggregateKind::kArrayAgg: return kGathered;
        case AggregateKind::kPercentileCont: return kInterpolated;
        default: return kPicked;
    }
}

std::span<const Signature> signatures_of(WindowKind kind) {
    using enum TypeId;
    static constexpr Signature kCounted[] = {taking<>(kBigint)};
    static constexpr Signature kRatio[] = {taking<>(kDouble)};
    static constexpr Signature kTile[] = {taking<kInteger>(kInteger)};
    static constexpr Signature kFetched[] = {
        taking<kUnknown>(kAnyElement),
        taking_array(1, kAnyArray),
        taking<kUnknown, kInteger>(kAnyElement),
        taking_array(2, kAnyArray),
        taking<kUnknown, kInteger, kUnknown>(kAnyElement),
        taking_array(3, kAnyArray),
    };
    switch (kind) {
        case WindowKind::kPercentRank:
        case WindowKind::kCumeDist: return kRatio;
        case WindowKind::kNtile: return kTile;
        case WindowKind::kLag:
        case WindowKind::kLead: return kFetched;
        case WindowKind::kFirstValue:
        case WindowKind::kLastValue: return std::span(kFetched).first(2);
        case WindowKind::kNthValue: return std::span(kFetched).subspan(2, 2);
        default: return kCounted;
    }
}

std::vector<std::string_view> all_function_names() {
    std::vector<std::string_view> names{"coalesce",        "nullif", "pg_typeof",
                                        "generate_series", "unnest", "read_csv"};
    for (int number = 0; number <= static_cast<int>(AggregateKind::kMode); ++number)
        names.push_back(aggregate_name(static_cast<AggregateKind>(number)));
    for (int number = 0; number < static_cast<int>(WindowKind::kAggregate); ++number)
        names.push_back(window_function_name(static_cast<WindowKind>(number)));
    for (const auto& synonym : kAggregateSynonyms) names.push_back(synonym.first);
    std::ranges::copy(builtin_function_names(), std::back_inserter(names));
    return names;
}

const char* unsupported_overload(std::string_view name, std::span<const Type> types) {
    if (types.empty()) return nullptr;
    const auto takes = [&](TypeId id) { return contains(types, id, &Type::id); };
    const bool takes_fractions =
        std::ranges::all_of(types, is_number) && !std::ranges::all_of(types, is_integer);
    const std::size_t count = types.size();
    if (name == "to_timestamp" && count == 2) return "with a format";
    if (name == "to_char" && count == 2 && (is_number(types[0]) || types[0].is(TypeId::kInterval)))
        return "of a number or an interval";
    if (name == "substring" && count >= 2 && types[1].is(TypeId::kText)) return "with a regular expression";
    if ((name == "date_trunc" && count == 3) || (name == "generate_series" && count == 4) ||
        (name == "make_timestamptz" && count == 7))
        return "with a time zone";
    if (name == "timezone" && count == 1) return "without a zone";
    if (is_among(name, "timestamp timestamptz numeric varchar interval") && count > 1)
        return "with several arguments";
    if (name == "timezone" && types[0].is(TypeId::kInterval)) return "with an interval";
    if (is_among(name, "random gcd lcm") && count == 2 && takes_fractions)
        return "of numbers that are not integers";
    if ((is_among(name, "overlay reverse") || (name == "length" && count == 2)) && takes(TypeId::kBytea))
        return "of bytea in this form";
    if (name == "array_position" && count == 3) return "with a start";
    return name == "width_bucket" && count == 2 ? "with an array" : nullptr;
}

}  // namespace sortie::engine
