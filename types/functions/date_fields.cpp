// extract, date_part and date_trunc.

#include "types/ascii.hpp"
#include "types/calendar.hpp"
#include "types/failure.hpp"
#include "types/functions/overload.hpp"
#include "types/functions/zone_argument.hpp"

namespace sortie::engine {
namespace {

/// The name of a field. It is nearly always the same for every row, so its meaning is remembered.
class FieldName {
public:
    explicit FieldName(Type source) : source_(source) {}

    void set(Text written) {
        if (written.data() != written_.data() || written.size() != written_.size() || name.empty())
            [[unlikely]]
            look_up(written);
    }

    void look_up(Text written) {
        written_ = written;
        if (!name.empty() && equal_ignoring_case(written, name)) return;
        name = to_lower(written);
        unit = find_time_unit(name);
        is_of_zone = name.starts_with("timezone");
        if (unit ||
            is_among(name, "epoch dow isodow doy isoyear julian timezone timezone_hour timezone_minute"))
            return;
        fail_unrecognized();
    }
    /// For date_trunc, which does not know the other names.
    TimeUnit required_unit() const {
        if (!unit) is_of_zone ? reject() : fail_unrecognized();
        return *unit;
    }
    [[noreturn]] void reject() const {
        fail(sqlstate::kFeatureNotSupported, "unit \"{}\" not supported for type {}", name,
             type_name(source_.id));
    }
    bool is_of(TypeId type) const { return source_.id == type; }

    std::string name;
    std::optional<TimeUnit> unit;
    bool is_of_zone = false;
    /// UTC for anything but a timestamptz.
    const TimeZone* zone = nullptr;

private:
    [[noreturn]] void fail_unrecognized() const {
        fail(sqlstate::kInvalidParameterValue, "unit \"{}\" not recognized for type {}", name,
             type_name(source_.id));
    }

    Type source_;
    Text written_;
};

Numeric clock_field(TimeUnit unit, Int time) {
    switch (unit) {
        case TimeUnit::kMicrosecond: return {time % kMicrosPerMinute};
        case TimeUnit::kMillisecond: return {time % kMicrosPerMinute, 3};
        case TimeUnit::kSecond: return {time % kMicrosPerMinute, 6};
        case TimeUnit::kMinute: return {time / kMicrosPerMinute % 60};
        default: return {time / kMicrosPerHour};
    }
}

/// There is no year 0, and no century 0.
Int skipping_zero(Int count) { return count > 0 ? count : count - 1; }

std::optional<Numeric> time_field(const FieldName& field, Int stored) {
    if (field.is_of(TypeId::kTime)) {
        if (field.name == "epoch") return Numeric{stored, 6};
        if (!field.unit || *field.unit >= TimeUnit::kDay) field.reject();
        return clock_field(*field.unit, stored);
    }
    const Int value = field.zone->is_utc() ? stored : field.zone->to_local(stored);
    const bool is_date = field.is_of(TypeId::kDate);
    const Int days = is_date ? value : timestamp_to_date(value);
    const Int time = is_date ? 0 : floor_modulo(value, kMicrosPerDay);
    if (is_date && (field.is_of_zone || (field.unit && *field.unit < TimeUnit::kDay))) field.reject();
    if (!is_finite_date(days)) {
        const bool grows = field.unit >= TimeUnit::kYear || is_among(field.name, "epoch isoyear julian");
        return grows ? std::optional(Numeric{days > 0 ? 1 : -1, Numeric::kInfinite}) : std::nullopt;
    }
    const CivilDate date = to_civil(days);
    if (field.unit) {
        switch (*field.unit) {
            case TimeUnit::kDay: return Numeric{date.day};
            case TimeUnit::kWeek: return Numeric{to_iso_week(days).week};
            case TimeUnit::kMonth: return Numeric{date.month};
            case TimeUnit::kQuarter: return Numeric{(date.month + 2) / 3};
            case TimeUnit::kYear: return Numeric{skipping_zero(date.year)};
            case TimeUnit::kDecade: return Numeric{floor_divide(date.year, 10)};
            case TimeUnit::kCentury: return Numeric{skipping_zero(floor_divide(date.year + 99, 100))};
            case TimeUnit::kMillennium: return Numeric{skipping_zero(floor_divide(date.year + 999, 1000))};
            default: return clock_field(*field.unit, time);
        }
    }
    if (field.name == "epoch")
        return is_date ? Numeric{(days - kUnixEpochDay) * kSecondsPerDay}
                       : Numeric{Int128{stored} - kUnixEpochMicros, 6};
    if (field.name == "dow") return Numeric{weekday(days)};
    if (field.name == "isodow") return Numeric{to_iso_week(days).day};
    if (field.name == "doy") return Numeric{day_of_year(days)};
    if (field.name == "isoyear") return Numeric{skipping_zero(to_iso_week(days).year)};
    if (!field.is_of_zone || !field.is_of(TypeId::kTimestamptz)) field.reject();
    const Int offset = (value - stored) / kMicrosPerSecond;
    return Numeric{field.name == "timezone"        ? offset
                   : field.name == "timezone_hour" ? offset / 3600
                                                   : offset / 60 % 60};
}

std::optional<Numeric> time_field(const FieldName& field, Interval value) {
    if (field.name == "epoch") {
        const Int quarter_days =
            Int{value.months} / 12 * 1461 + Int{value.months} % 12 * 120 + Int{value.days} * 4;
        return Numeric{Int128{quarter_days} * (kMicrosPerDay / 4) + value.microseconds, 6};
    }
    if (!field.unit) field.reject();
    const Interval one = unit_length(*field.unit);
    if (*field.unit == TimeUnit::kMonth) return Numeric{value.months % 12};
    if (*field.unit == TimeUnit::kQuarter)
        return Numeric{value.months % 12 / 3 + (value.months < 0 ? -1 : 1)};
    if (one.months != 0) return Numeric{value.months / one.months};
    return one.days != 0 ? Numeric{value.days / one.days} : clock_field(*field.unit, value.microseconds);
}

template <class Source>
std::optional<double> float_field(const FieldName& field, Source value) {
    const auto exact = time_field(field, value);
    return exact ? std::optional(to_double(*exact)) : std::nullopt;
}

/// Unlike extract, date_part takes a date as its midnight.
std::optional<double> midnight_field(const FieldName& field, Int date) {
    return float_field(field, date_to_timestamp(date));
}

template <class Source>
std::optional<Numeric> exact_field(const FieldName& field, Source value) {
    return time_field(field, value);
}

Int truncate_time(const FieldName& field, Int value) {
    const Interval one = unit_length(field.required_unit());
    if (!is_finite_timestamp(value)) return value;
    if (one.microseconds != 0) return value - floor_modulo(value, one.microseconds);
    const Int days = timestamp_to_date(value);
    if (one.days != 0) return date_to_timestamp(days - (weekday(days) + 6) % one.days);
    const CivilDate date = to_civil(days);
    Int months = date.year * 12 + date.month - 1;
    // Centuries start in year 1.
    months -= floor_modulo(months - (*field.unit >= TimeUnit::kCentury ? 12 : 0), one.months);
    return date_to_timestamp(to_days({floor_divide(months, 12), floor_modulo(months, 12) + 1, 1}));
}

/// Less than a day is cut off under the offset that the instant has.
Int truncate_instant(const FieldName& field, Int instant) {
    if (field.zone->is_utc()) return truncate_time(field, instant);
    const Int local = field.zone->to_local(instant);
    const Int truncated = truncate_time(field, local);
    return *field.unit >= TimeUnit::kDay || !is_finite_timestamp(local) ? field.zone->to_instant(truncated)
                                                                        : instant - (local - truncated);
}

Interval truncate_interval(const FieldName& field, Interval value) {
    if (field.unit == TimeUnit::kWeek) field.reject();
    const Interval one = unit_length(field.required_unit());
    if (one.months != 0) return {0, 0, value.months - value.months % one.months};
    return {one.days != 0 ? 0 : value.microseconds - value.microseconds % one.microseconds, value.days,
            value.months};
}

template <class Source, auto Compute, TypeId kTakenAs = TypeId::kUnknown>
void by_field(const Invocation& call) {
    FieldName field(kTakenAs == TypeId::kUnknown ? call.args[1]->type() : Type(kTakenAs));
    const TimeZone utc;
    field.zone = field.is_of(TypeId::kTimestamptz) ? &call.environment.zone : &utc;
    ZoneArgument named;
    for_each_row<Text, Source>(call, [&](RowIndex row, Text name, Source value) {
        if (call.args.size() == 3) field.zone = &named(call.args[2]->data<Text>()[row]);
        field.set(name);
        store_result(call.result, row, Compute(field, value));
    });
}

}  // namespace

std::span<const Overload> date_field_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload<by_field<Int, exact_field<Int>>>("extract", {kText, kDate}, kNumeric),
        overload<by_field<Int, exact_field<Int>>>("extract", {kText, kTimestamp}, kNumeric),
        overload<by_field<Int, exact_field<Int>>>("extract", {kText, kTimestamptz}, kNumeric).reading_zone(),
        overload<by_field<Int, exact_field<Int>>>("extract", {kText, kTime}, kNumeric),
        overload<by_field<Interval, exact_field<Interval>>>("extract", {kText, kInterval}, kNumeric),
        overload<by_field<Int, midnight_field, kTimestamp>>("date_part", {kText, kDate}, kDouble),
        overload<by_field<Int, float_field<Int>>>("date_part", {kText, kTimestamp}, kDouble),
        overload<by_field<Int, float_field<Int>>>("date_part", {kText, kTimestamptz}, kDouble).reading_zone(),
        overload<by_field<Int, float_field<Int>>>("date_part", {kText, kTime}, kDouble),
        overload<by_field<Interval, float_field<Interval>>>("date_part", {kText, kInterval}, kDouble),
        overload<by_field<Int, truncate_time>>("date_trunc", {kText, kTimestamp}, kTimestamp),
        overload<by_field<Int, truncate_instant>>("date_trunc", {kText, kTimestamptz}, kTimestamptz)
            .reading_zone(),
        overload<by_field<Int, truncate_instant>>("date_trunc", {kText, kTimestamptz, kText}, kTimestamptz),
        overload<by_field<Interval, truncate_interval>>("date_trunc", {kText, kInterval}, kInterval),
    };
    return kTable;
}

}  // namespace sortie::engine
