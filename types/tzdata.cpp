#include "types/tzdata.hpp"

#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "types/ascii.hpp"
#include "types/failure.hpp"

#ifdef SORTIE_CCTZ
#include <cctz/time_zone.h>
#endif

namespace sortie::engine {
namespace {

const char* const kZoneFolder = "/usr/share/zoneinfo";

/// The file's name within the folder. cctz would open any path, and remember any name for ever.
std::optional<std::string> spelling_on_disk(std::string_view name) {
    if (is_among(to_lower(name), "localtime posixrules")) return {};
    std::filesystem::path found;
    for (const std::filesystem::path& wanted : std::filesystem::path(name)) {
        std::error_code missing;
        std::filesystem::directory_iterator entry(kZoneFolder / found, missing);
        while (entry != end(entry) &&
               !equal_ignoring_case(entry->path().filename().native(), wanted.native()))
            entry.increment(missing);
        if (entry == end(entry)) return {};
        found /= entry->path().filename();
    }
    std::error_code missing;
    return is_regular_file(kZoneFolder / found, missing) ? std::optional(found.native()) : std::nullopt;
}

#ifdef SORTIE_CCTZ

class CctzHistory final : public ZoneHistory {
public:
    CctzHistory(std::string name, cctz::time_zone zone) : name_(std::move(name)), zone_(zone) {}

    std::string_view name() const override { return name_; }
    std::int64_t offset_at(std::int64_t instant) const override { return look_up(instant).offset; }
    std::string abbreviation_at(std::int64_t instant) const override { return look_up(instant).abbr; }
    std::int64_t offset_of_local(std::int64_t local) const override {
        const cctz::time_zone::civil_lookup found = zone_.lookup(cctz::civil_second(1970) + local);
        return local - std::max(found.pre, found.post).time_since_epoch().count();
    }

private:
    cctz::time_zone::absolute_lookup look_up(std::int64_t instant) const {
        return zone_.lookup(cctz::time_point<cctz::seconds>(cctz::seconds(instant)));
    }

    std::string name_;
    cctz::time_zone zone_;
};

std::unique_ptr<ZoneHistory> load_history(const std::string& name) {
    cctz::time_zone zone;
    if (!cctz::load_time_zone(fmt::format("{}/{}", kZoneFolder, name), &zone)) return nullptr;
    return std::make_unique<CctzHistory>(name, zone);
}

#else

std::unique_ptr<ZoneHistory> load_history(const std::string&) {
    fail(sqlstate::kFeatureNotSupported,
         "named time zones are not supported: sortie was built without SORTIE_CCTZ");
}

#endif

}  // namespace

const ZoneHistory* find_zone_history(std::string_view name) {
    constexpr std::size_t kLongestName = 64;
    struct Loaded {
        std::mutex mutex;
        std::map<std::string, std::unique_ptr<ZoneHistory>> by_name;
    };
    // Never destroyed, since a host's static objects may outlive ours. There are only some 600 zones.
    static Loaded& loaded = *new Loaded;
    if (name.empty() || name.size() > kLongestName) return nullptr;
    const std::string key = to_lower(name);
    const std::lock_guard lock(loaded.mutex);
    if (const auto known = loaded.by_name.find(key); known != loaded.by_name.end())
        return known->second.get();
    const std::optional<std::string> spelling = spelling_on_disk(name);
    if (!spelling || to_lower(*spelling) != key) return nullptr;
    return loaded.by_name.emplace(key, load_history(*spelling)).first->second.get();
}

std::string tzdata_version() {
    std::string first_line;
    std::getline(std::ifstream(std::filesystem::path(kZoneFolder) / "tzdata.zi"), first_line);
    return first_line.substr(first_line.rfind(' ') + 1);
}

}  // namespace sortie::engine
