#include "types/aggregate_signature.hpp"

#include <algorithm>
#include <array>
#include <cassert>

#include "types/functions/overload.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

namespace accepted {

using enum TypeId;

template <TypeId... kIds>
constexpr std::array<Type, sizeof...(kIds)> kTypeList{kIds...};

template <TypeId... kIds>
constexpr Signature taking(Type result) {
    return {kTypeList<kIds...>, result};
}

constexpr Type kArrayFirst[] = {kAnyArray, TypeId::kInteger, kAnyArray};

/// The first `count` of: an array, an integer and an array.
constexpr Signature taking_array(std::size_t count, Type result) { return {{kArrayFirst, count}, result}; }

constexpr Signature kCountable[] = {taking<>(kBigint), taking<kUnknown>(kBigint), taking_array(1, kBigint)};
constexpr Signature kSummed[] = {
    taking<kSmallint>(kBigint), taking<kInteger>(kBigint),  taking<kBigint>(kNumeric),   taking<kReal>(kReal),
    taking<kDouble>(kDouble),   taking<kNumeric>(kNumeric), taking<kInterval>(kInterval)};
constexpr Signature kAveraged[] = {taking<kSmallint>(kNumeric), taking<kInteger>(kNumeric),
                                   taking<kBigint>(kNumeric),   taking<kDouble>(kDouble),
                                   taking<kNumeric>(kNumeric),  taking<kInterval>(kInterval)};
constexpr Signature kSpread[] = {taking<kNumeric>(kNumeric), taking<kDouble>(kDouble)};
constexpr Signature kLogic[] = {taking<kBoolean>(kBoolean)};
constexpr Signature kBits[] = {taking<kSmallint>(kSmallint), taking<kInteger>(kInteger),
                               taking<kBigint>(kBigint)};
constexpr Signature kPaired[] = {taking<kDouble, kDouble>(kDouble)};
constexpr Signature kPairsCounted[] = {taking<kDouble, kDouble>(kBigint)};
constexpr Signature kJoined[] = {taking<kText, kText>(kText), taking<kBytea, kBytea>(kBytea)};
constexpr Signature kGathered[] = {taking<kUnknown>(kAnyArray)};
constexpr Signature kInterpolated[] = {taking<kDouble>(kDouble), taking<kInterval>(kInterval)};
constexpr Signature kPicked[] = {taking<kUnknown>(kAnyElement), taking_array(1, kAnyArray)};
constexpr Signature kCounted[] = {taking<>(kBigint)};
constexpr Signature kRatio[] = {taking<>(kDouble)};
constexpr Signature kTile[] = {taking<kInteger>(kInteger)};
constexpr Signature kFetched[] = {
    taking<kUnknown>(kAnyElement),
    taking_array(1, kAnyArray),
    taking<kUnknown, kInteger>(kAnyElement),
    taking_array(2, kAnyArray),
    taking<kUnknown, kInteger, kUnknown>(kAnyElement),
    taking_array(3, kAnyArray),
};

}  // namespace accepted

struct AggregateRow {
    AggregateKind kind;
    std::string_view name;
    std::span<const Signature> signatures;
    AggregateProperties properties = {};
    std::array<std::string_view, 2> synonyms = {};
};

constexpr auto kAggregateTable = [] {
    using enum AggregateKind;
    using namespace accepted;
    return std::to_array<AggregateRow>({
        {kCount, "count", kCountable, {.counts = true}},
        {kSum, "sum", kSummed},
        {kAvg, "avg", kAveraged},
        {kMin, "min", kPicked, {.ignores_repeats = true}},
        {kMax, "max", kPicked, {.ignores_repeats = true}},
        {kBoolAnd, "bool_and", kLogic, {.ignores_repeats = true}, {"every"}},
        {kBoolOr, "bool_or", kLogic, {.ignores_repeats = true}},
        {kAnyValue, "any_value", kPicked, {.takes_first = true}},
        {kVarPop, "var_pop", kSpread, {.takes_integers_as_numeric = true}},
        {kVarSamp, "var_samp", kSpread, {.takes_integers_as_numeric = true}, {"variance"}},
        {kStddevPop, "stddev_pop", kSpread, {.takes_integers_as_numeric = true}},
        {kStddevSamp, "stddev_samp", kSpread, {.takes_integers_as_numeric = true}, {"stddev"}},
        {kStringAgg, "string_agg", kJoined, {.concatenates = true, .can_combine = false}},
        {kArrayAgg,
         "array_agg",
         kGathered,
         {.concatenates = true, .can_combine = false, .keeps_nulls = true}},
        {kPercentileCont,
         "percentile_cont",
         kInterpolated,
         {.is_ordered_set = true, .is_percentile = true, .can_combine = false},
         {"median", "quantile_cont"}},
        {kPercentileDisc,
         "percentile_disc",
         kPicked,
         {.is_ordered_set = true, .is_percentile = true, .can_combine = false},
         {"quantile_disc"}},
        {kMode, "mode", kPicked, {.is_ordered_set = true, .can_combine = false}},
        // Their signatures are those of the first argument. The second may be of any type.
        {kArgMin, "arg_min", kPicked, {.takes_first = true}, {"argmin", "min_by"}},
        {kArgMax, "arg_max", kPicked, {.takes_first = true}, {"argmax", "max_by"}},
        {kBitAnd, "bit_and", kBits, {.ignores_repeats = true}},
        {kBitOr, "bit_or", kBits, {.ignores_repeats = true}},
        {kBitXor, "bit_xor", kBits},
        {kCorr, "corr", kPaired},
        {kCovarPop, "covar_pop", kPaired},
        {kCovarSamp, "covar_samp", kPaired},
        {kRegrCount, "regr_count", kPairsCounted, {.counts = true}},
        {kRegrAvgX, "regr_avgx", kPaired},
        {kRegrAvgY, "regr_avgy", kPaired},
        {kRegrSxx, "regr_sxx", kPaired},
        {kRegrSyy, "regr_syy", kPaired},
        {kRegrSxy, "regr_sxy", kPaired},
        {kRegrSlope, "regr_slope", kPaired},
        {kRegrIntercept, "regr_intercept", kPaired},
        {kRegrR2, "regr_r2", kPaired},
        {kHost, "", {}, {.concatenates = true, .can_combine = false, .keeps_nulls = true}},
        {kCombiningHost, "", {}, {.keeps_nulls = true}},
    });
}();

struct WindowRow {
    WindowKind kind;
    std::string_view name;
    std::span<const Signature> signatures;
    bool is_ranking = false;
};

constexpr auto kWindowTable = [] {
    using enum WindowKind;
    using namespace accepted;
    return std::to_array<WindowRow>({
        {kRowNumber, "row_number", kCounted, true},
        {kRank, "rank", kCounted, true},
        {kDenseRank, "dense_rank", kCounted, true},
        {kPercentRank, "percent_rank", kRatio},
        {kCumeDist, "cume_dist", kRatio},
        {kNtile, "ntile", kTile},
        {kLag, "lag", kFetched},
        {kLead, "lead", kFetched},
        {kFirstValue, "first_value", kPicked},
        {kLastValue, "last_value", kPicked},
        {kNthValue, "nth_value", std::span(kFetched).subspan(2, 2)},
    });
}();

template <class Row, std::size_t kRows>
const Row& row_of_kind(const std::array<Row, kRows>& table, decltype(Row::kind) kind) {
    const auto* row = std::ranges::find(table, kind, &Row::kind);
    assert(row != table.end());
    return *row;
}

}  // namespace

std::optional<AggregateKind> find_aggregate(std::string_view name) {
    for (const AggregateRow& row : kAggregateTable) {
        if (!name.empty() && (row.name == name || contains(row.synonyms, name))) return row.kind;
    }
    return {};
}

std::string_view aggregate_name(AggregateKind kind) { return row_of_kind(kAggregateTable, kind).name; }

std::span<const Signature> signatures_of(AggregateKind kind) {
    return row_of_kind(kAggregateTable, kind).signatures;
}

const AggregateProperties& properties_of(AggregateKind kind) {
    return row_of_kind(kAggregateTable, kind).properties;
}

std::optional<WindowKind> find_window_function(std::string_view name) {
    for (const WindowRow& row : kWindowTable) {
        if (row.name == name) return row.kind;
    }
    return {};
}

std::string_view window_function_name(WindowKind kind) { return row_of_kind(kWindowTable, kind).name; }

std::span<const Signature> signatures_of(WindowKind kind) {
    return row_of_kind(kWindowTable, kind).signatures;
}

bool fetches_value(WindowKind kind) {
    return kind != WindowKind::kAggregate && !signatures_of(kind)[0].parameters.empty() &&
           kind != WindowKind::kNtile;
}

bool is_ranking(WindowKind kind) {
    return kind != WindowKind::kAggregate && row_of_kind(kWindowTable, kind).is_ranking;
}

std::vector<std::string_view> aggregate_and_window_names() {
    std::vector<std::string_view> names;
    names.reserve(3 * kAggregateTable.size() + kWindowTable.size());
    for (const AggregateRow& row : kAggregateTable)
        names.insert(names.end(), {row.name, row.synonyms[0], row.synonyms[1]});
    for (const WindowRow& row : kWindowTable) names.push_back(row.name);
    std::erase(names, std::string_view());
    return names;
}

}  // namespace sortie::engine
