#include "types/time_zone.hpp"

#include "types/ascii.hpp"
#include "types/calendar.hpp"
#include "types/failure.hpp"
#include "types/tzdata.hpp"

namespace sortie::engine {
namespace {

struct Abbreviations {
    double hours;
    std::string_view words;
};

// Those that PostgreSQL's default list gives one offset.
constexpr Abbreviations kAbbreviations[] = {
    {-10, "hst"},
    {-9, "akst"},
    {-8, "pst akdt"},
    {-7, "mst pdt"},
    {-6, "cst mdt"},
    {-5, "est cdt cot pet"},
    {-4, "ast edt bot"},
    {-3.5, "nst"},
    {-3, "adt brt bra uyt"},
    {-2.5, "ndt"},
    {-2, "brst"},
    {0, "utc ut uct gmt z zulu wet"},
    {1, "cet met mez bst wat wetdst"},
    {2, "cest mest mesz eet sast ist"},
    {3, "eest eat idt"},
    {4, "msd"},
    {5, "pkt"},
    {5.75, "npt"},
    {7, "ict"},
    {8, "hkt awst myt pht"},
    {9, "jst kst"},
    {9.5, "acst"},
    {10, "aest"},
    {10.5, "acdt"},
    {11, "aedt"},
    {12, "nzst"},
    {13, "nzdt"},
};

std::int64_t unix_seconds(std::int64_t time) {
    return floor_divide(time, kMicrosPerSecond) - kUnixEpochDay * kSecondsPerDay;
}

/// Takes [+-]hours[:minutes[:seconds]].
std::optional<std::int64_t> take_offset(std::string_view& text) {
    constexpr std::int64_t kMostHours = 167;
    const bool is_negative = take_sign(text);
    std::int64_t offset = 0;
    for (const std::int64_t unit : {kMicrosPerHour, kMicrosPerMinute, kMicrosPerSecond}) {
        if (unit != kMicrosPerHour && !take_prefix(text, ":")) break;
        std::uint16_t count = 0;
        const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
        if (error != std::errc() || count > (unit == kMicrosPerHour ? kMostHours : 59)) return {};
        text = {end, text.end()};
        offset += count * unit;
    }
    return is_negative ? -offset : offset;
}

}  // namespace

std::optional<std::int64_t> find_zone_abbreviation(std::string_view word) {
    for (const auto& [hours, words] : kAbbreviations) {
        if (is_among(word, words)) return static_cast<std::int64_t>(hours * kMicrosPerHour);
    }
    return {};
}

std::string offset_text(std::int64_t offset, bool always_with_minutes) {
    const std::int64_t seconds = std::abs(offset) / kMicrosPerSecond;
    std::string text = fmt::format("{}{:02}", offset < 0 ? '-' : '+', seconds / 3600);
    if (always_with_minutes || seconds % 3600 != 0) text += fmt::format(":{:02}", seconds / 60 % 60);
    if (seconds % 60 != 0) text += fmt::format(":{:02}", seconds % 60);
    return text;
}

TimeZone TimeZone::of_offset(std::int64_t offset) {
    offset -= offset % kMicrosPerSecond;
    const std::string east = offset_text(offset);
    return TimeZone(
        {fmt::format("<{}>{}{}", east, offset < 0 ? '+' : '-', east.substr(1)), nullptr, offset, east});
}

std::optional<TimeZone> TimeZone::find(std::string_view name) {
    if (is_among(to_lower(name), "utc etc/utc")) return TimeZone();
    if (equal_ignoring_case(name, "gmt")) return TimeZone({"GMT", nullptr, 0, "GMT"});
    if (const ZoneHistory* history = find_zone_history(name))
        return TimeZone({std::string(history->name()), history});

    std::string_view rest = name;
    const bool is_quoted = take_prefix(rest, "<");
    const std::string_view abbreviation =
        rest.substr(0, rest.find_first_of(is_quoted ? ">" : "+-,0123456789"));
    rest.remove_prefix(abbreviation.size());
    const std::optional<std::int64_t> west =
        is_quoted && !take_prefix(rest, ">") ? std::nullopt : take_offset(rest);
    if (west && rest.find(",M") != std::string_view::npos)
        fail(sqlstate::kFeatureNotSupported,
             "a time zone with its own daylight-saving rule is not supported: \"{}\"", name);
    if (!west || !rest.empty()) return {};
    return TimeZone({to_upper(name), nullptr, -*west, to_upper(abbreviation)});
}

TimeZone TimeZone::named(std::string_view name) {
    if (const std::optional<std::int64_t> offset = find_zone_abbreviation(to_lower(name)))
        return of_offset(*offset);
    std::optional<TimeZone> zone = find(name);
    if (!zone) fail(sqlstate::kInvalidParameterValue, "time zone \"{}\" not recognized", name);
    return std::move(*zone);
}

std::int64_t TimeZone::offset_at(std::int64_t instant) const {
    if (!rules_ || !is_finite_timestamp(instant)) return 0;
    return rules_->history ? rules_->history->offset_at(unix_seconds(instant)) * kMicrosPerSecond
                           : rules_->offset;
}

std::int64_t TimeZone::offset_of_local(std::int64_t local) const {
    if (!rules_ || !is_finite_timestamp(local)) return 0;
    return rules_->history ? rules_->history->offset_of_local(unix_seconds(local)) * kMicrosPerSecond
                           : rules_->offset;
}

std::string TimeZone::abbreviation_at(std::int64_t instant) const {
    if (!rules_) return "UTC";
    return rules_->history ? rules_->history->abbreviation_at(unix_seconds(instant)) : rules_->abbreviation;
}

std::int64_t TimeZone::to_local(std::int64_t instant) const {
    const std::int64_t offset = offset_at(instant);
    return offset == 0 ? instant : checked_timestamp(Int128{instant} + offset);
}

std::int64_t TimeZone::to_instant(std::int64_t local) const {
    const std::int64_t offset = offset_of_local(local);
    return offset == 0 ? local : checked_timestamp(Int128{local} - offset);
}

std::int64_t TimeZone::add(std::int64_t instant, Interval interval) const {
    if (!rules_) return add_interval(instant, interval);
    if (interval.months != 0) instant = to_instant(add_interval(to_local(instant), {0, 0, interval.months}));
    if (interval.days != 0) instant = to_instant(add_interval(to_local(instant), {0, interval.days}));
    return add_interval(instant, {interval.microseconds});
}

}  // namespace sortie::engine
