#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "types/interval.hpp"

namespace sortie::engine {

class ZoneHistory;

/// Relates instants, which a timestamptz holds, to what local clocks show. Both are held as timestamps are,
/// and offsets are microseconds east of Greenwich.
class TimeZone {
public:
    /// UTC.
    TimeZone() = default;
    /// With the name that PostgreSQL gives it, such as <+05>-05.
    static TimeZone of_offset(std::int64_t offset);
    /// A place such as Europe/Berlin, or POSIX's UTC+2, which lies west.
    static std::optional<TimeZone> find(std::string_view name);
    /// The same or an abbreviation, as AT TIME ZONE takes it. Throws 22023.
    static TimeZone named(std::string_view name);

    bool is_utc() const { return rules_ == nullptr; }
    std::string_view name() const { return rules_ ? std::string_view(rules_->name) : "UTC"; }
    bool operator==(const TimeZone& other) const { return rules_ == other.rules_ || name() == other.name(); }

    std::int64_t offset_at(std::int64_t instant) const;
    std::int64_t offset_of_local(std::int64_t local) const;
    std::string abbreviation_at(std::int64_t instant) const;

    // These leave the infinities alone, and throw 22008 outside the range of timestamps.
    std::int64_t to_local(std::int64_t instant) const;
    std::int64_t to_instant(std::int64_t local) const;
    /// Months and days go by the local calendar.
    std::int64_t add(std::int64_t instant, Interval interval) const;

private:
    struct Rules {
        std::string name;
        /// Null for one offset at all times.
        const ZoneHistory* history = nullptr;
        std::int64_t offset = 0;
        std::string abbreviation = {};
    };
    explicit TimeZone(Rules rules) : rules_(std::make_shared<const Rules>(std::move(rules))) {}

    std::shared_ptr<const Rules> rules_;
};

/// The offset that a common abbreviation such as PST stands for. `word` is in lower case.
std::optional<std::int64_t> find_zone_abbreviation(std::string_view word);

/// +02, or +05:30, with seconds if there are any.
std::string offset_text(std::int64_t offset, bool always_with_minutes = false);

}  // namespace sortie::engine
