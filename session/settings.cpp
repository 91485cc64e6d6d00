#include "session/settings.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "memory/allowance.hpp"
#include "memory/budget.hpp"
#include "planner/parser/missing_names.hpp"
#include "session/quantity.hpp"
#include "types/ascii.hpp"
#include "types/calendar.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

constexpr std::int64_t kSmallestMemoryLimit = 8 * kMiB;
constexpr std::int64_t kLargestSize = std::int64_t{1} << 50;
constexpr std::int64_t kLongestTimeout = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t kMostThreads = 1024;
constexpr double kLargestEstimateScale = 1e12;

/// One setting on its way to or from text. Each method describes a kind of value: it first takes the
/// new text, if there is any, and then gives the text of the value.
struct Exchange {
    std::string_view name;
    std::optional<std::string_view> text;

    [[noreturn]] void reject(const std::string& hint) const {
        throw Error(sqlstate::kInvalidParameterValue,
                    fmt::format("invalid value for parameter \"{}\": \"{}\"", name, *text), {}, hint);
    }

    /// `special` is one more value that is allowed, outside the range.
    template <class T>
    std::string amount(T& value, const Quantity& quantity, std::int64_t least, std::int64_t most,
                       std::optional<std::int64_t> special = {}) const {
        if (text) {
            const double number = std::round(quantity.parse(*text).value_or(NAN));
            const bool fits = number >= static_cast<double>(least) && number <= static_cast<double>(most);
            if (!fits && !(special && number == static_cast<double>(*special)))
                reject(
                    fmt::format("Give a value from {} to {}.", quantity.print(least), quantity.print(most)));
            value = static_cast<T>(static_cast<std::int64_t>(number));
        }
        return quantity.print(static_cast<std::int64_t>(value));
    }

    std::string timeout(std::chrono::milliseconds& value) const {
        std::int64_t count = value.count();
        std::string shown = amount(count, kMillisecondQuantity, 0, kLongestTimeout);
        value = std::chrono::milliseconds(count);
        return shown;
    }

    std::string factor(double& value) const {
        if (text) {
            const double number = kPlainQuantity.parse(*text).value_or(0);
            if (!(number > 0 && number <= kLargestEstimateScale)) reject("Give a positive number.");
            value = number;
        }
        return fmt::format("{}", value);
    }

    std::string flag(bool& value) const {
        if (text) {
            const bool is_on = is_among(to_lower(*text), "on true yes 1");
            if (!is_on && !is_among(to_lower(*text), "off false no 0")) reject("Give on or off.");
            value = is_on;
        }
        return value ? "on" : "off";
    }

    /// `words` are in the order of the enumeration.
    template <class Enum>
    std::string choice(Enum& value, std::initializer_list<std::string_view> words) const {
        if (text) {
            const auto* found = std::ranges::find(words, to_lower(*text));
            if (found == words.end())
                reject(fmt::format("Available values: {}.", fmt::join(std::span(words), ", ")));
            value = static_cast<Enum>(found - words.begin());
        }
        return std::string(words.begin()[static_cast<std::size_t>(value)]);
    }

    std::string path(std::string& value) const {
        if (text && (text->empty() || text->find('\0') != std::string_view::npos))
            reject("Name a directory.");
        return text ? value = *text : value;
    }

    /// A name, or a number of hours to the east.
    std::string zone(TimeZone& value) const {
        constexpr double kMostHours = 168;
        if (!text) return std::string(value.name());
        const std::optional<double> hours = parse_whole<double>(*text);
        const std::optional<TimeZone> found =
            !hours ? TimeZone::find(*text)
            : std::abs(*hours) < kMostHours
                ? std::optional(TimeZone::of_offset(static_cast<std::int64_t>(*hours * kMicrosPerHour)))
                : std::nullopt;
        if (!found) reject("Name a zone, such as Europe/Berlin or UTC.");
        value = *found;
        return std::string(value.name());
    }

    /// For scripts that say what is already so.
    std::string fixed(std::string_view shown, std::string_view spellings) const {
        if (text && *text != shown && !is_among(to_lower(*text), spellings))
            fail(sqlstate::kFeatureNotSupported, "{} other than {} is not supported", name, shown);
        return std::string(shown);
    }
};

struct SettingRule {
    std::string_view name;
    std::string (*exchange)(Settings&, const Exchange&);
};

constexpr SettingRule kSettingRules[] = {
    {"block_cache_limit",
     [](Settings& s, const Exchange& x) {
         return x.amount(s.memory.block_cache_limit, kByteQuantity, 0, kLargestSize);
     }},
    {"block_sizing",
     [](Settings& s, const Exchange& x) {
         return x.choice(s.query.block_sizing, {"planner", "doubling", "fixed"});
     }},
    {"busy_timeout", [](Settings& s, const Exchange& x) { return x.timeout(s.busy_timeout); }},
    {"client_encoding", [](Settings&, const Exchange& x) { return x.fixed("UTF8", "utf8 utf-8 unicode"); }},
    {"client_min_messages",
     [](Settings& s, const Exchange& x) {
         return x.choice(s.client_min_messages, {"notice", "warning", "error"});
     }},
    {"enable_hashagg", [](Settings& s, const Exchange& x) { return x.flag(s.query.enable_hashagg); }},
    {"enable_incremental_sort",
     [](Settings& s, const Exchange& x) { return x.flag(s.query.enable_incremental_sort); }},
    {"enable_indexscan", [](Settings& s, const Exchange& x) { return x.flag(s.query.enable_indexscan); }},
    {"force_parallel", [](Settings& s, const Exchange& x) { return x.flag(s.query.force_parallel); }},
    {"force_seal", [](Settings& s, const Exchange& x) { return x.flag(s.query.force_seal); }},
    {"force_spill", [](Settings& s, const Exchange& x) { return x.flag(s.query.force_spill); }},
    {"io_method",
     [](Settings& s, const Exchange& x) {
         return x.choice(s.spill.method, {"io_uring", "sync"});
     }},
    {"memory_limit",
     [](Settings& s, const Exchange& x) {
         return x.amount(s.memory.memory_limit, kByteQuantity, kSmallestMemoryLimit, kLargestSize);
     }},
    {"row_estimate_scale",
     [](Settings& s, const Exchange& x) { return x.factor(s.query.row_estimate_scale); }},
    {"sort_allocator",
     [](Settings& s, const Exchange& x) {
         return x.choice(s.query.sort_allocator, {"generation", "freelist"});
     }},
    {"statement_timeout", [](Settings& s, const Exchange& x) { return x.timeout(s.statement_timeout); }},
    {"synchronous_commit", [](Settings& s, const Exchange& x) { return x.flag(s.synchronous_commit); }},
    {"temp_directory", [](Settings& s, const Exchange& x) { return x.path(s.spill.directory); }},
    {"temp_file_limit",
     [](Settings& s, const Exchange& x) {
         return x.amount(s.spill.limit, kByteQuantity, 0, kLargestSize, -1);
     }},
    {"threads", [](Settings& s,
                   const Exchange& x) { return x.amount(s.query.threads, kPlainQuantity, 1, kMostThreads); }},
    {"timezone", [](Settings& s, const Exchange& x) { return x.zone(s.query.zone); }},
    {"work_mem",
     [](Settings& s, const Exchange& x) {
         return x.amount(s.query.work_mem, kByteQuantity, Allowance::kMinimum, kLargestSize, 0);
     }},
};

/// PostgreSQL's, which pg_dump sets to what is so here anyway, or which govern nothing that we have.
struct FixedSetting {
    std::string_view name;
    std::string_view shown;
    std::string_view spellings = {};
};

constexpr FixedSetting kFixedSettings[] = {{"check_function_bodies", "on", "true off false"},
                                           {"default_table_access_method", "heap"},
                                           {"default_tablespace", ""},
                                           {"idle_in_transaction_session_timeout", "0"},
                                           {"lock_timeout", "0"},
                                           {"row_security", "on", "true off false"},
                                           {"standard_conforming_strings", "on", "true"},
                                           {"transaction_timeout", "0"},
                                           {"xmloption", "content"}};

/// Nothing if it is not one of those.
std::optional<std::string> exchange_fixed(const Exchange& exchange) {
    // pg_dump empties it, and then names the schema everywhere.
    if (exchange.name == "search_path") return exchange.text == "" ? "" : exchange.fixed("public", "");
    const auto* found = std::ranges::find(kFixedSettings, exchange.name, &FixedSetting::name);
    return found != std::end(kFixedSettings) ? std::optional(exchange.fixed(found->shown, found->spellings))
                                             : std::nullopt;
}

const SettingRule& find_setting(std::string_view name) {
    const auto* found = std::ranges::find(kSettingRules, name, &SettingRule::name);
    if (found == std::end(kSettingRules) && is_missing_setting(name))
        fail(sqlstate::kFeatureNotSupported, "the setting {} is not supported", name);
    if (found == std::end(kSettingRules))
        fail(sqlstate::kUndefinedObject, "unrecognized configuration parameter \"{}\"", name);
    return *found;
}

}  // namespace

void Settings::set(std::string_view name, std::string_view value) {
    if (!exchange_fixed({name, value})) find_setting(name).exchange(*this, {name, value});
}

std::string Settings::show(std::string_view name) const {
    if (std::optional<std::string> fixed = exchange_fixed({name, {}})) return std::move(*fixed);
    Settings copy = *this;
    return find_setting(name).exchange(copy, {name, {}});
}

std::vector<std::string_view> Settings::names() {
    std::vector<std::string_view> names;
    for (const SettingRule& rule : kSettingRules) names.push_back(rule.name);
    return names;
}

}  // namespace sortie::engine
