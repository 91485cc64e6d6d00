#include "executor/hash/direct_groups.hpp"

#include <algorithm>
#include <boost/container/static_vector.hpp>

namespace sortie::engine {
namespace {

constexpr std::size_t kPartOfShare = 8;
constexpr std::size_t kMostPlacesForOneKey = 1 << 22;  // a larger array misses the cache as the table does
constexpr std::size_t kMostPlacesForMore = 1 << 18;    // since most of their combinations may never come
constexpr std::size_t kPlacesPerRow = 8;               // clearing more would cost more than it saves
constexpr std::size_t kMostDigits = 4;
constexpr std::size_t kNoPlace = SIZE_MAX / 2 / kMostDigits;  // even when added up
// These bound the texts that are kept to a few kilobytes.
constexpr std::size_t kMostTexts = 128;
constexpr std::size_t kLongestNumberedText = 64;

/// How far above `lowest` a number is; far, if it is below.
std::size_t distance(std::int64_t lowest, std::int64_t number) {
    return static_cast<std::size_t>(number) - static_cast<std::size_t>(lowest);
}

bool is_whole(Type type) { return type.form() == Form::kInt; }

}  // namespace

DirectGroups::DirectGroups(std::span<const Type> types, Context& context, std::size_t share)
    : most_places_(std::min(share / kPartOfShare / sizeof(std::byte*),
                            types.size() == 1 ? kMostPlacesForOneKey : kMostPlacesForMore)),
      suits_types_(!types.empty() && types.size() <= kMostDigits),
      groups_(context) {
    if (suits_types_) digits_.resize(types.size());
}

bool DirectGroups::can_number(std::span<const Vector* const> keys) const {
    return suits_types_ && !has_given_up_ && std::ranges::all_of(keys, [](const Vector* key) {
               return is_whole(key->type()) || (key->code_count() > 0 && key->code_count() <= kMostTexts);
           });
}

const std::int64_t* DirectGroups::numbers_of(std::size_t key, const Vector& column, Selection rows,
                                             std::int64_t* buffer) {
    if (is_whole(column.type())) return column.data<std::int64_t>();
    auto& texts = digits_[key].texts;
    const auto number_of = [&](RowIndex row) -> std::int64_t {
        if (column.is_null(row)) return 0;
        const std::string_view text = column.data<std::string_view>()[row];
        if (const auto known = texts.find(text); known != texts.end()) return known->second;
        if (texts.size() < kMostTexts && text.size() <= kLongestNumberedText)
            return texts.emplace(text, std::ssize(texts) + 1).first->second;
        has_given_up_ = true;
        return INT32_MAX;  // which has no place
    };
    std::array<std::int64_t, kMostTexts> by_code;
    by_code.fill(-1);
    for (const std::int64_t* codes = column.codes(); const RowIndex row : rows) {
        std::int64_t& number = by_code[static_cast<std::size_t>(codes[row])];
        if (number < 0) [[unlikely]]
            number = number_of(row);
        buffer[row] = number;
    }
    return buffer;
}

void DirectGroups::find_places(std::span<const Vector* const> keys, Selection rows, std::size_t* places) {
    std::array<std::int64_t, kBatchRows> buffer;
    for (std::size_t key = 0, step = 1; key < keys.size(); step *= digits_[key++].count) {
        const std::int64_t* numbers = numbers_of(key, *keys[key], rows, buffer.data());
        const std::int64_t lowest = digits_[key].lowest;
        const std::size_t count = digits_[key].count;
        const auto part_of = [&](RowIndex row) {
            const std::size_t digit = distance(lowest, numbers[row]);
            return digit < count ? digit * step : kNoPlace;
        };
        if (key == 0) {
            for (const RowIndex row : rows) places[row] = part_of(row);
        } else {
            for (const RowIndex row : rows) places[row] += part_of(row);
        }
        if (!is_whole(keys[key]->type()) || !keys[key]->may_have_nulls()) continue;
        for (const RowIndex row : rows) places[row] = keys[key]->is_null(row) ? kNoPlace : places[row];
    }
}

Selection DirectGroups::recall(std::span<const Vector* const> keys, Selection rows, std::byte** found,
                               RowIndex* missed) {
    std::array<std::size_t, kBatchRows> places;
    find_places(keys, rows, places.data());
    const std::span<std::byte* const> groups = groups_.span();
    RowIndex* next = missed;
    for (const RowIndex row : rows) {
        const std::byte* group = found[row] = places[row] < groups.size() ? groups[places[row]] : nullptr;
        *next = row;
        next += group == nullptr;
    }
    return {missed, next};
}

void DirectGroups::grow_to_hold(std::span<const Vector* const> keys, Selection rows) {
    std::array<std::int64_t, kBatchRows> buffer;
    boost::container::static_vector<std::pair<std::int64_t, std::size_t>, kMostDigits> grown;
    std::size_t places = 1;
    for (std::size_t key = 0; key < keys.size(); ++key) {
        const Digit& digit = digits_[key];
        const std::int64_t* numbers = numbers_of(key, *keys[key], rows, buffer.data());
        std::int64_t low = groups_.empty() ? INT64_MAX : digit.lowest;
        std::int64_t high =
            groups_.empty() ? INT64_MIN : digit.lowest + static_cast<std::int64_t>(digit.count) - 1;
        for (const RowIndex row : rows) {
            if (is_whole(keys[key]->type()) && keys[key]->is_null(row)) continue;
            low = std::min(low, numbers[row]);
            high = std::max(high, numbers[row]);
        }
        if (low > high) return;
        // It grows by a half at least, towards the numbers that it lacks, so that it seldom must.
        const std::size_t span = std::min(distance(low, high), most_places_);
        const std::size_t count =
            span < digit.count ? digit.count : std::max(span + 1, digit.count + digit.count / 2);
        if ((places *= count) > most_places_ || low < INT64_MIN / 2 || high > INT64_MAX / 2) {
            // One key's array still serves the values that it covers.
            has_given_up_ |= keys.size() > 1 || groups_.empty();
            return;
        }
        grown.emplace_back(
            low < digit.lowest && !groups_.empty() ? high - static_cast<std::int64_t>(count - 1) : low,
            count);
    }
    if (places == groups_.size() || places > rows_seen_ * kPlacesPerRow) return;
    groups_.release();
    groups_.assign(places, nullptr);
    for (std::size_t key = 0; key < keys.size(); ++key)
        std::tie(digits_[key].lowest, digits_[key].count) = grown[key];
}

void DirectGroups::remember(std::span<const Vector* const> keys, Selection rows, std::byte* const* found) {
    grow_to_hold(keys, rows);
    if (has_given_up_) groups_.release();
    if (groups_.empty()) return;
    std::array<std::size_t, kBatchRows> places;
    find_places(keys, rows, places.data());
    for (const RowIndex row : rows) {
        if (places[row] < groups_.size()) groups_[places[row]] = found[row];
    }
}

void DirectGroups::clear() {
    groups_.release();
    std::ranges::fill(digits_, Digit());
    has_given_up_ = false;
    rows_seen_ = 0;
}

}  // namespace sortie::engine
