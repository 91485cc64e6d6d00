#pragma once

// All that is asked of cctz and the system's tzdata. In a build without cctz, finding a zone throws 0A000.

#include <cstdint>
#include <string>
#include <string_view>

namespace sortie::engine {

/// A place's history of offsets. Times are seconds since 1970, and offsets are east of Greenwich.
class ZoneHistory {
public:
    virtual ~ZoneHistory() = default;

    /// As the database spells it.
    virtual std::string_view name() const = 0;
    virtual std::int64_t offset_at(std::int64_t instant) const = 0;
    virtual std::string abbreviation_at(std::int64_t instant) const = 0;
    /// As in PostgreSQL, a time that a change skipped has the offset before it, and one that came twice the
    /// offset after.
    virtual std::int64_t offset_of_local(std::int64_t local) const = 0;
};

/// In any letter case; null if there is none. It lasts as long as the process.
const ZoneHistory* find_zone_history(std::string_view name);

/// Changes when the system's rules do.
std::string tzdata_version();

}  // namespace sortie::engine
