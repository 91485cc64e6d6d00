// Between instants and the clocks of a zone that the query names.

#include <chrono>

#include "types/calendar.hpp"
#include "types/failure.hpp"
#include "types/functions/zone_argument.hpp"
#include "types/text_form.hpp"

namespace sortie::engine {
namespace {

template <auto Convert>
void at_named_zone(const Invocation& call) {
    ZoneArgument zone;
    for_each_row<Text, Int>(call, [&](RowIndex row, Text name, Int time) {
        store_result(call.result, row, (zone(name).*Convert)(time));
    });
}

template <int Sign>
Int at_offset(Interval offset, Int time) {
    if (offset.months != 0 || offset.days != 0)
        fail(sqlstate::kInvalidParameterValue, "interval time zone \"{}\" must not include months or days",
             to_text(offset, TypeId::kInterval));
    return add_interval(time, {Sign * (offset.microseconds / kMicrosPerSecond) * kMicrosPerSecond});
}

template <bool Subtracts>
void date_add(const Invocation& call) {
    ZoneArgument zone;
    for_each_row<Int, Interval>(call, [&](RowIndex row, Int instant, Interval step) {
        const std::optional<Text> name = optional_argument<Text>(call, 2, row);
        store_result(
            call.result, row,
            (name ? zone(*name) : call.environment.zone).add(instant, Subtracts ? negate(step) : step));
    });
}

Int clock_timestamp() {
    const auto now = std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
    return now.time_since_epoch().count() + kUnixEpochMicros;
}

}  // namespace

std::span<const Overload> zone_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload<at_named_zone<&TimeZone::to_instant>>("timezone", {kText, kTimestamp}, kTimestamptz),
        overload<at_named_zone<&TimeZone::to_local>>("timezone", {kText, kTimestamptz}, kTimestamp),
        overload<at_offset<-1>>("timezone", {kInterval, kTimestamp}, kTimestamptz),
        overload<at_offset<1>>("timezone", {kInterval, kTimestamptz}, kTimestamp),
        overload("timezone", {kTimestamp}, kTimestamptz,
                 [](const Invocation& call, Int local) { return call.environment.zone.to_instant(local); })
            .reading_zone(),
        overload("timezone", {kTimestamptz}, kTimestamp,
                 [](const Invocation& call, Int instant) { return call.environment.zone.to_local(instant); })
            .reading_zone(),
        overload<date_add<false>>("date_add", {kTimestamptz, kInterval}, kTimestamptz).reading_zone(),
        overload<date_add<false>>("date_add", {kTimestamptz, kInterval, kText}, kTimestamptz),
        overload<date_add<true>>("date_subtract", {kTimestamptz, kInterval}, kTimestamptz).reading_zone(),
        overload<date_add<true>>("date_subtract", {kTimestamptz, kInterval, kText}, kTimestamptz),
        overload<clock_timestamp>("clock_timestamp", {}, kTimestamptz).with(Volatility::kVolatile),
    };
    return kTable;
}

}  // namespace sortie::engine
