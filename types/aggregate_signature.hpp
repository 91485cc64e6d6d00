#pragma once

// The aggregates and window functions. Each has a kind here and one row in aggregate_signature.cpp, from
// which the binder and the planner learn about it. The executor has its state. The kinds' order means
// nothing.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace sortie::engine {

struct Signature;

/// The arguments are as in SQL, except where noted. The binder has cast them to a type that the
/// aggregate takes.
enum class AggregateKind : std::uint8_t {
    kCount,  // with no argument, count(*)
    kSum,
    kAvg,
    kMin,
    kMax,
    kBoolAnd,
    kBoolOr,
    kAnyValue,
    kVarPop,
    kVarSamp,
    kStddevPop,
    kStddevSamp,
    kStringAgg,
    kArrayAgg,
    kPercentileCont,  // median(x) is percentile_cont(0.5)
    kPercentileDisc,
    kMode,
    kArgMin,  // the first argument, from the row where the second is least
    kArgMax,
    kBitAnd,
    kBitOr,
    kBitXor,
    kCorr,  // these take y, then x
    kCovarPop,
    kCovarSamp,
    kRegrCount,
    kRegrAvgX,
    kRegrAvgY,
    kRegrSxx,
    kRegrSyy,
    kRegrSxy,
    kRegrSlope,
    kRegrIntercept,
    kRegrR2,
    kHost,  // these two have their names and signatures in a HostAggregate
    kCombiningHost,
};

enum class WindowKind : std::uint8_t {
    kRowNumber,
    kRank,
    kDenseRank,
    kPercentRank,
    kCumeDist,
    kNtile,
    kLag,  // lag and lead take the value, then optionally the offset and the default
    kLead,
    kFirstValue,
    kLastValue,
    kNthValue,
    kAggregate,
};

struct AggregateProperties {
    /// It is written with WITHIN GROUP, and that value is the one parameter of its signatures.
    bool is_ordered_set = false;
    /// It takes a fraction before WITHIN GROUP, and reads its sorted group by rank.
    bool is_percentile = false;
    /// Its result for no rows is 0, and not NULL.
    bool counts = false;
    /// Its state may grow with the group, and its result shows the order of the rows.
    bool concatenates = false;
    /// Its result is whichever value comes first, among those that suit.
    bool takes_first = false;
    /// The states of two stretches of rows can be made into the state of both.
    bool can_combine = true;
    /// DISTINCT changes nothing.
    bool ignores_repeats = false;
    /// A row counts even if its first argument is NULL.
    bool keeps_nulls = false;
    /// An integer becomes a numeric, where the rules for overloads would make it a double.
    bool takes_integers_as_numeric = false;
};

std::optional<AggregateKind> find_aggregate(std::string_view name);
std::string_view aggregate_name(AggregateKind kind);
std::span<const Signature> signatures_of(AggregateKind kind);
const AggregateProperties& properties_of(AggregateKind kind);

// WindowKind::kAggregate has no name or signatures of its own.
std::optional<WindowKind> find_window_function(std::string_view name);
std::string_view window_function_name(WindowKind kind);
std::span<const Signature> signatures_of(WindowKind kind);
/// Whether it gives its argument from another row, and so can IGNORE NULLS.
bool fetches_value(WindowKind kind);
/// Whether it numbers the rows, with no look at later ones.
bool is_ranking(WindowKind kind);

/// With their synonyms.
std::vector<std::string_view> aggregate_and_window_names();

}  // namespace sortie::engine
