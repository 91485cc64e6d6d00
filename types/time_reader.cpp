#include "types/time_reader.hpp"

#include <boost/container/static_vector.hpp>
#include <charconv>
#include <cmath>
#include <utility>

#include "types/ascii.hpp"
#include "types/time_zone.hpp"

namespace sortie::engine {
namespace {

constexpr std::int64_t kYearPastTimestamps = 294'277;

/// Whether `word` is the name, its first three letters, or one of the few longer abbreviations in use.
bool abbreviates(std::string_view word, std::string_view name) {
    return (word.size() == 3 || word.size() == name.size() || is_among(word, "sept tues thur thurs")) &&
           equal_ignoring_case(word, name.substr(0, word.size()));
}

/// Nearly all abbreviations of zones end in the T of "time".
bool looks_like_zone(std::string_view word) {
    return (word.size() >= 3 && word.size() <= 6 && word.ends_with('t')) || word == "msk";
}

/// Takes the parts in any order: up to three numbers and a month's name, or a Julian day, a time, a zone, AM
/// or PM, BC.
class TimeReader {
public:
    explicit TimeReader(std::string_view text) : rest_(text) {}

    std::optional<WrittenTime> read(DateOrder order) {
        while (!rest_.empty()) {
            const char c = rest_.front();
            bool understood = true;
            if (is_digit(c)) {
                understood = read_number_or_clock();
            } else if (is_letter(c)) {
                understood = read_word();
            } else if (c == '+' || (c == '-' && (has_date() || time_.has_time))) {
                understood = read_zone();
            } else {
                understood = is_space(c) || c == '-' || c == '/' || c == '.' || c == ',';
                rest_.remove_prefix(1);
            }
            previous_ = c;
            if (!understood) return {};
        }
        if (!assign_date(order)) return {};
        if (place_ && time_.is_valid && time_.date.year < kYearPastTimestamps)
            time_.zone = place_->offset_of_local(to_days(time_.date) * kMicrosPerDay + time_.microseconds);
        time_.is_valid &= !time_.has_zone_out_of_range && time_.unknown_zone.empty() && !time_.has_named_day;
        return time_;
    }

private:
    struct Number {
        std::int64_t value = 0;
        std::size_t digits = 0;
    };

    bool skip(std::string_view prefix) { return take_prefix(rest_, prefix); }

    bool has_date() const { return whole_day_ || numbers_.size() + (month_ != 0) >= 3 || has_day_of_year(); }
    bool has_day_of_year() const {
        return month_ == 0 && numbers_.size() == 2 && numbers_[0].digits > 2 && numbers_[1].digits == 3 &&
               numbers_[1].value >= 1 && numbers_[1].value <= 366;
    }

    double read_fraction() {
        double fraction = 0;
        const char* point = rest_.data();
        if (skip(".") && read_number().digits > 0) std::from_chars(point, rest_.data(), fraction);
        return fraction;
    }

    Number read_number() {
        Number number;
        for (; !rest_.empty() && is_digit(rest_.front()); rest_.remove_prefix(1)) {
            if (++number.digits <= 10) number.value = number.value * 10 + (rest_.front() - '0');
        }
        return number;
    }

    bool read_number_or_clock() {
        const Number number = read_number();
        if (skip(":")) return read_clock(number.value);
        const auto pair = [&](std::int64_t below) { return number.value / below % 100; };
        time_.is_terse |= has_date();
        if (has_date() && number.digits == 6)
            return set_clock(pair(10000), pair(100), pair(1), read_fraction());
        if (has_date() && number.digits == 4) return set_clock(pair(100), pair(1), 0, read_fraction());
        const bool is_year = rest_.starts_with('-') || rest_.starts_with('/');  // as in 200000-01-01
        if (numbers_.empty() && month_ == 0 && (number.digits == 8 || (number.digits >= 6 && !is_year))) {
            numbers_ = {{number.value / 10000, number.digits - 4}, {pair(100), 2}, {pair(1), 2}};
            is_run_together_ = true;
            time_.is_terse |= number.digits != 8;
            return true;
        }
        if (numbers_.size() == numbers_.capacity()) return false;
        numbers_.push_back(number);
        return true;
    }

    bool read_clock(std::int64_t first) {
        const Number second = read_number();
        if (second.digits == 0) return false;
        if (rest_.starts_with('.')) return set_clock(0, first, second.value, read_fraction());
        if (!skip(":")) return set_clock(first, second.value, 0, 0);
        const std::int64_t third = read_number().value;
        return set_clock(first, second.value, third, read_fraction());
    }

    bool set_clock(std::int64_t hour, std::int64_t minute, std::int64_t second, double fraction) {
        time_.microseconds = std::min<std::int64_t>(hour, 25) * kMicrosPerHour + minute * kMicrosPerMinute +
                             second * kMicrosPerSecond + std::llrint(fraction * kMicrosPerSecond);
        time_.is_valid &= minute < 60 && second <= 60 && time_.microseconds <= kMicrosPerDay;
        return !std::exchange(time_.has_time, true);
    }

    bool read_julian_day() {
        rest_ = trim_spaces(rest_);
        if (has_date() || rest_.empty() || !is_digit(rest_.front())) return false;
        time_.is_terse = true;
        whole_day_ = read_number().value - kJulianDayOfEpoch;
        if (!rest_.starts_with('.')) return true;
        time_.microseconds = static_cast<std::int64_t>(read_fraction() * kMicrosPerDay);
        return !std::exchange(time_.has_time, true);
    }

    bool read_zone() {
        const int sign = skip("-") ? -1 : skip("+");
        rest_ = trim_spaces(rest_);
        const Number first = read_number();
        if (first.digits == 0 || time_.zone) return false;
        const std::int64_t hours = first.digits > 2 ? first.value / 100 : first.value;
        const std::int64_t minutes = first.digits > 2 ? first.value % 100
                                     : skip(":")      ? read_number().value
                                                      : 0;
        const std::int64_t seconds = skip(":") ? read_number().value : 0;
        time_.has_zone_out_of_range = hours >= 16 || minutes >= 60 || seconds >= 60;
        time_.zone =
            sign * (hours * kMicrosPerHour + minutes * kMicrosPerMinute + seconds * kMicrosPerSecond);
        return true;
    }

    bool read_word() {
        const std::string word = to_lower({rest_.begin(), std::ranges::find_if_not(rest_, is_letter)});
        rest_.remove_prefix(word.size());
        const char next = rest_.empty() ? ' ' : rest_.front();
        if (is_among(word, "t ad at on weds")) return true;
        if (is_among(word, "j jd julian")) return read_julian_day();
        if (word == "allballs") return set_clock(0, 0, 0, 0) && !std::exchange(time_.zone, 0);
        if (is_among(word, "now today tomorrow yesterday")) {
            time_.has_named_day = true;
            return !std::exchange(whole_day_, 0);
        }
        if (word == "bc") return !std::exchange(before_christ_, true);
        if (word == "etc" && equal_ignoring_case(rest_.substr(0, 4), "/utc")) return skip("/");
        if (is_among(word, "z ut utc uct gmt zulu")) {
            if (next != '+' && next != '-') return !std::exchange(time_.zone, 0);
            // JavaScript writes GMT+0200 and means east, so that is refused, as in PostgreSQL.
            if (std::ranges::find_if_not(rest_.substr(1), is_digit) - rest_.begin() > 3 || !read_zone())
                return false;
            time_.is_terse = true;
            time_.zone = -*time_.zone;  // POSIX counts westward
            return true;
        }
        if (word == "am" || word == "pm") {
            time_.is_valid &= time_.microseconds < 13 * kMicrosPerHour;
            time_.microseconds =
                time_.microseconds % (12 * kMicrosPerHour) + (word == "pm" ? 12 * kMicrosPerHour : 0);
            return time_.has_time;
        }
        for (std::size_t i = 0; i < kMonthNames.size(); ++i) {
            if (!abbreviates(word, kMonthNames[i])) continue;
            if (numbers_.size() == 2 && !is_space(previous_) && previous_ != ',')
                return false;  // 2024-17-Mar
            return std::exchange(month_, static_cast<int>(i) + 1) == 0;
        }
        if (std::ranges::any_of(kWeekdayNames,
                                [&](std::string_view name) { return abbreviates(word, name); }))
            return true;
        return read_named_zone(word);
    }

    /// After its first word.
    bool read_named_zone(const std::string& word) {
        const bool has_slash = rest_.size() > 1 && rest_[0] == '/' && is_letter(rest_[1]);
        if (!has_slash && !has_date() && !time_.has_time) return false;
        const std::string_view name(rest_.begin() - word.size(), std::ranges::find_if(rest_, is_space));
        rest_ = {name.end(), rest_.end()};
        time_.is_terse = true;
        const std::optional<std::int64_t> offset = find_zone_abbreviation(to_lower(name));
        if (!offset) place_ = TimeZone::find(name);
        if (!offset && !place_) {
            if (!has_slash && !looks_like_zone(word)) return false;
            time_.unknown_zone = name;
        }
        return !std::exchange(time_.zone, offset.value_or(0));
    }

    bool assign_date(DateOrder order) {
        CivilDate& date = time_.date;
        if (whole_day_) {
            date = to_civil(*whole_day_);
            return numbers_.empty() && month_ == 0;
        }
        if (has_day_of_year()) {
            time_.is_terse = true;
            assign_year(numbers_[0]);
            date = to_civil(to_days({date.year, 1, 1}) + numbers_[1].value - 1);
            return true;
        }
        if (numbers_.size() + (month_ != 0) != 3) return false;
        const bool year_first = numbers_.front().digits > 2 || is_run_together_;
        assign_year(year_first ? numbers_.front() : numbers_.back());
        date.month = month_ != 0 ? month_ : numbers_[year_first].value;
        date.day = numbers_[year_first + (month_ == 0)].value;
        if (month_ == 0 && !year_first && order == DateOrder::kDayFirst) std::swap(date.month, date.day);
        time_.is_valid &= is_valid(date);
        return true;
    }

    void assign_year(Number written) {
        std::int64_t& year = time_.date.year = written.value;
        time_.has_short_year = written.digits <= 2;
        if (time_.has_short_year && !before_christ_) year += year < 70 ? 2000 : 1900;
        time_.is_valid &= year > 0;
        if (before_christ_) year = 1 - year;
    }

    std::string_view rest_;
    boost::container::static_vector<Number, 3> numbers_;
    int month_ = 0;
    /// A day that was given in one piece.
    std::optional<std::int64_t> whole_day_;
    /// As in 240317, which starts with the year.
    bool is_run_together_ = false;
    /// The first character of the part before this one.
    char previous_ = ' ';
    bool before_christ_ = false;
    std::optional<TimeZone> place_;
    WrittenTime time_;
};

}  // namespace

std::optional<WrittenTime> read_any_time(std::string_view text, DateOrder order) {
    return TimeReader(text).read(order);
}

}  // namespace sortie::engine
