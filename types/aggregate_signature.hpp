#pragma once

#include <cstdint>
#include <string_view>

namespace sortie::engine {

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
    kVarPop,  // these four take numeric or double precision
    kVarSamp,
    kStddevPop,
    kStddevSamp,
    kStringAgg,
    kArrayAgg,
    kPercentileCont,  // these three take the WITHIN GROUP value; median(x) is percentile_cont(0.5)
    kPercentileDisc,
    kMode,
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

std::string_view aggregate_name(AggregateKind kind);
std::string_view window_function_name(WindowKind kind);

}  // namespace sortie::engine
