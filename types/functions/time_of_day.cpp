// Arithmetic on times of day, and OVERLAPS.

#include "types/calendar.hpp"
#include "types/functions/overload.hpp"

namespace sortie::engine {
namespace {

Int add_to_time(Int time, Interval step) {
    return floor_modulo(time + step.microseconds % kMicrosPerDay, kMicrosPerDay);
}
Int time_on_date(Int date, Int time) { return add_interval(date_to_timestamp(date), {time}); }

struct Period {
    std::optional<Int> start;
    std::optional<Int> end;
};

/// Its ends in order. If it has only one, that is its start.
Period period_at(const Invocation& call, std::size_t position, RowIndex row) {
    Period period{optional_argument<Int>(call, position, row)};
    const Type type = call.args[position]->type();
    if (call.args[position + 1]->type().form() == Form::kInt) {
        period.end = optional_argument<Int>(call, position + 1, row);
    } else if (const auto length = optional_argument<Interval>(call, position + 1, row);
               length && period.start) {
        period.end = type.id == TypeId::kTime        ? add_to_time(*period.start, *length)
                     : type.id == TypeId::kTimestamp ? add_interval(*period.start, *length)
                                                     : call.environment.zone.add(*period.start, *length);
    }
    if (period.end && (!period.start || *period.start > *period.end)) std::swap(period.start, period.end);
    return period;
}

std::optional<bool> do_overlap(Period first, Period second) {
    if (!first.start || !second.start) return {};
    if (*first.start == *second.start) return first.end && second.end ? std::optional(true) : std::nullopt;
    if (*first.start > *second.start) std::swap(first, second);
    if (first.end && second.start < first.end) return true;
    return first.end && second.end ? std::optional(false) : std::nullopt;
}

void periods_overlap(const Invocation& call) {
    for (const RowIndex row : call.rows)
        store_result(call.result, row, do_overlap(period_at(call, 0, row), period_at(call, 2, row)));
}

constexpr Overload overlaps_of(Type start, Type first_end, Type second_end) {
    Overload made =
        overload<periods_overlap>("overlaps", {start, first_end, start, second_end}, TypeId::kBoolean)
            .taking_nulls();
    return first_end == start && second_end == start ? made : made.reading_zone();
}

}  // namespace

std::span<const Overload> time_of_day_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload<add_to_time>("+", {kTime, kInterval}, kTime),
        overload("+", {kInterval, kTime}, kTime,
                 [](Interval step, Int time) { return add_to_time(time, step); }),
        overload("-", {kTime, kInterval}, kTime,
                 [](Int time, Interval step) {
                     return add_to_time(time, {-(step.microseconds % kMicrosPerDay)});
                 }),
        overload("-", {kTime, kTime}, kInterval, [](Int a, Int b) { return Interval{a - b}; }),
        overload<time_on_date>("+", {kDate, kTime}, kTimestamp),
        overload("+", {kTime, kDate}, kTimestamp,
                 [](Int time, Int date) { return time_on_date(date, time); }),
        overload("localtime", {}, kTime,
                 [](const Invocation& call) {
                     return floor_modulo(call.environment.zone.to_local(call.environment.transaction_start),
                                         kMicrosPerDay);
                 })
            .with(Volatility::kStable),
        overlaps_of(kTime, kTime, kTime),
        overlaps_of(kTime, kTime, kInterval),
        overlaps_of(kTime, kInterval, kTime),
        overlaps_of(kTime, kInterval, kInterval),
        overlaps_of(kTimestamp, kTimestamp, kTimestamp),
        overlaps_of(kTimestamp, kTimestamp, kInterval),
        overlaps_of(kTimestamp, kInterval, kTimestamp),
        overlaps_of(kTimestamp, kInterval, kInterval),
        overlaps_of(kTimestamptz, kTimestamptz, kTimestamptz),
        overlaps_of(kTimestamptz, kTimestamptz, kInterval),
        overlaps_of(kTimestamptz, kInterval, kTimestamptz),
        overlaps_of(kTimestamptz, kInterval, kInterval),
    };
    return kTable;
}

}  // namespace sortie::engine
