#include "types/datetime_text.hpp"

#include <boost/container/static_vector.hpp>
#include <charconv>
#include <cmath>

#include "types/ascii.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

/// Whether `word` is the name, or its first three letters or more.
bool abbreviates(std::string_view word, std::string_view name) {
    return (word.size() == 3 || word.size() == name.size() || equal_ignoring_case(word, "sept")) &&
           equal_ignoring_case(word, name.substr(0, word.size()));
}

/// Takes the parts in any order: up to three numbers and a month's name, a time, a zone, AM or PM, BC.
class TimeReader {
public:
    explicit TimeReader(std::string_view text) : rest_(text) {}

    std::optional<WrittenTime> read(DateOrder order) {
        while (!rest_.empty()) {
            const char c = rest_.front();
            const bool has_date = numbers_.size() + (month_ != 0) >= 3;
            bool understood = true;
            if (is_digit(c)) {
                understood = read_number_or_clock();
            } else if (is_letter(c)) {
                understood = read_word();
            } else if (c == '+' || (c == '-' && (has_date || time_.has_time))) {
                understood = read_zone();
            } else {
                understood = is_space(c) || c == '-' || c == '/' || c == '.' || c == ',';
                rest_.remove_prefix(1);
            }
            if (!understood) return {};
        }
        if (!assign_date(order)) return {};
        return time_;
    }

private:
    struct Number {
        std::int64_t value = 0;
        std::size_t digits = 0;
    };

    bool skip(std::string_view prefix) { return take_prefix(rest_, prefix); }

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
        if (number.digits == 8 && numbers_.empty()) {
            numbers_ = {{number.value / 10000, 4}, {number.value / 100 % 100, 2}, {number.value % 100, 2}};
            return true;
        }
        if (numbers_.size() == numbers_.capacity()) return false;
        numbers_.push_back(number);
        return true;
    }

    bool read_clock(std::int64_t hour) {
        const Number minute = read_number();
        if (minute.digits == 0 || std::exchange(time_.has_time, true)) return false;
        std::int64_t second = 0;
        double fraction = 0;
        if (skip(":")) {
            second = read_number().value;
            const char* point = rest_.data();
            if (skip(".") && read_number().digits > 0) std::from_chars(point, rest_.data(), fraction);
        }
        time_.microseconds = std::min<std::int64_t>(hour, 25) * kMicrosPerHour +
                             minute.value * kMicrosPerMinute + second * kMicrosPerSecond +
                             std::llrint(fraction * kMicrosPerSecond);
        time_.is_valid &= minute.value < 60 && second <= 60 && time_.microseconds <= kMicrosPerDay;
        return true;
    }

    bool read_zone() {
        const int sign = skip("-") ? -1 : skip("+");
        const Number first = read_number();
        if (first.digits == 0 || first.digits > 4 || time_.zone) return false;
        const std::int64_t hours = first.digits > 2 ? first.value / 100 : first.value;
        const std::int64_t minutes = first.digits > 2 ? first.value % 100
                                     : skip(":")      ? read_number().value
                                                      : 0;
        const std::int64_t seconds = skip(":") ? read_number().value : 0;
        time_.is_valid &= hours < 16 && minutes < 60 && seconds < 60;
        time_.zone =
            sign * (hours * kMicrosPerHour + minutes * kMicrosPerMinute + seconds * kMicrosPerSecond);
        return true;
    }

    bool read_word() {
        const std::string word = to_lower({rest_.begin(), std::ranges::find_if_not(rest_, is_letter)});
        rest_.remove_prefix(word.size());
        if (is_among(word, "t ad at")) return true;
        if (word == "bc") return !std::exchange(before_christ_, true);
        if (is_among(word, "z utc gmt zulu")) return !std::exchange(time_.zone, 0);
        if (word == "am" || word == "pm") {
            time_.is_valid &= time_.microseconds < 13 * kMicrosPerHour;
            time_.microseconds =
                time_.microseconds % (12 * kMicrosPerHour) + (word == "pm" ? 12 * kMicrosPerHour : 0);
            return time_.has_time;
        }
        for (std::size_t i = 0; i < kMonthNames.size(); ++i) {
            if (abbreviates(word, kMonthNames[i])) return std::exchange(month_, static_cast<int>(i) + 1) == 0;
        }
        return std::ranges::any_of(kWeekdayNames,
                                   [&](std::string_view name) { return abbreviates(word, name); });
    }

    bool assign_date(DateOrder order) {
        if (numbers_.size() + (month_ != 0) != 3) return false;
        const bool year_first = numbers_.front().digits > 2;
        const Number year = year_first ? numbers_.front() : numbers_.back();
        CivilDate& date = time_.date;
        date = {year.value, month_ != 0 ? month_ : numbers_[year_first].value,
                numbers_[year_first + (month_ == 0)].value};
        if (month_ == 0 && !year_first && order == DateOrder::kDayFirst) std::swap(date.month, date.day);
        time_.has_short_year = year.digits <= 2;
        if (time_.has_short_year && !before_christ_) date.year += date.year < 70 ? 2000 : 1900;
        time_.is_valid &= date.year > 0;
        if (before_christ_) date.year = 1 - date.year;
        time_.is_valid &= is_valid(date);
        return true;
    }

    std::string_view rest_;
    boost::container::static_vector<Number, 3> numbers_;
    int month_ = 0;
    bool before_christ_ = false;
    WrittenTime time_;
};

/// Exactly "YYYY-MM-DD" or "YYYY-MM-DD HH:MM:SS", which is what loads mostly hold.
std::optional<WrittenTime> read_iso_time(std::string_view text) {
    if ((text.size() != 10 && text.size() != 19) || text[4] != '-' || text[7] != '-') return {};
    bool all_digits = true;
    const auto pair = [&](std::size_t at) -> std::int64_t {
        all_digits &= is_digit(text[at]) && is_digit(text[at + 1]);
        return (text[at] - '0') * 10 + (text[at + 1] - '0');
    };
    WrittenTime time{.date = {pair(0) * 100 + pair(2), pair(5), pair(8)}, .has_time = text.size() == 19};
    if (time.has_time) {
        const std::int64_t hour = pair(11), minute = pair(14), second = pair(17);
        if (text[10] != ' ' || text[13] != ':' || text[16] != ':' || hour > 23 || minute > 59 || second > 59)
            return {};
        time.microseconds = ((hour * 60 + minute) * 60 + second) * kMicrosPerSecond;
    }
    if (!all_digits || time.date.year == 0 || !is_valid(time.date)) return {};
    return time;
}

std::int64_t parse_special_time(std::string_view text, Type type) {
    const std::string word = to_lower(trim_spaces(text));
    if (word == "infinity" || word == "+infinity") return kTimestampInfinity;
    if (word == "-infinity") return kTimestampMinusInfinity;
    if (word == "epoch") return kUnixEpochDay * kMicrosPerDay;
    if (is_among(word, "now today tomorrow yesterday")) {
        throw Error(sqlstate::kFeatureNotSupported,
                    fmt::format("\"{}\" as a date or time is not supported", word), {},
                    "Use now() or current_date.");
    }
    const std::size_t last_space = word.rfind(' ');
    if (last_space != std::string::npos && is_letter(word[last_space + 1])) {
        const auto before =
            TimeReader(std::string_view(word).substr(0, last_space)).read(DateOrder::kMonthFirst);
        if (before && before->has_time) {
            throw Error(sqlstate::kFeatureNotSupported,
                        fmt::format("named time zones other than UTC are not supported: \"{}\"", text), {},
                        "Give the offset, as in +01:00.");
        }
    }
    fail(sqlstate::kInvalidDatetimeFormat, "invalid input syntax for type {}: \"{}\"",
         type.id == TypeId::kTimestamp ? "timestamp" : type_name(type.id), text);
}

void append_pair(std::pmr::string& out, char before, std::uint64_t value) {
    const std::array<char, 3> text{before, static_cast<char>('0' + value / 10),
                                   static_cast<char>('0' + value % 10)};
    out.append(text.data(), text.size());
}

/// "YYYY-MM-DD HH:MM:SS" in one piece, which is what exports mostly hold.
void append_iso_time(std::pmr::string& out, CivilDate date, std::int64_t seconds) {
    char text[] = "0000-00-00 00:00:00";
    const auto pair = [&](std::size_t at, std::int64_t value) {
        const auto small = static_cast<std::uint8_t>(value);
        text[at] = static_cast<char>('0' + small / 10);
        text[at + 1] = static_cast<char>('0' + small % 10);
    };
    pair(0, date.year / 100);
    pair(2, date.year % 100);
    pair(5, date.month);
    pair(8, date.day);
    pair(11, seconds / 3600);
    pair(14, seconds / 60 % 60);
    pair(17, seconds % 60);
    out.append(text, sizeof text - 1);
}

void append_padded(std::pmr::string& out, std::uint64_t value, std::size_t width) {
    std::array<char, 20> text;
    const auto size =
        static_cast<std::size_t>(std::to_chars(text.begin(), text.end(), value).ptr - text.data());
    if (size < width) out.append(width - size, '0');
    out.append(text.data(), size);
}

}  // namespace

std::optional<WrittenTime> read_time(std::string_view text, DateOrder order) {
    if (const auto time = read_iso_time(text)) return time;
    return TimeReader(text).read(order);
}

std::int64_t datetime_of(const WrittenTime& time, Type type) {
    const std::int64_t days = to_days(time.date);
    if (type.id == TypeId::kDate) return checked_date(days);
    const std::int64_t zone = type.id == TypeId::kTimestamptz ? time.zone.value_or(0) : 0;
    return round_microseconds(checked_timestamp(Int128{days} * kMicrosPerDay + time.microseconds - zone),
                              type.precision);
}

std::int64_t parse_datetime(std::string_view text, Type type) {
    const auto time = read_time(text, DateOrder::kMonthFirst);
    if (!time) {
        const std::int64_t special = parse_special_time(text, type);
        return type.id == TypeId::kDate ? timestamp_to_date(special) : special;
    }
    if (!time->is_valid)
        fail(sqlstate::kDatetimeFieldOverflow, "date/time field value out of range: \"{}\"", text);
    return datetime_of(*time, type);
}

void append_clock(std::pmr::string& out, std::uint64_t microseconds) {
    const std::uint64_t seconds = microseconds / kMicrosPerSecond;
    append_padded(out, seconds / 3600, 2);
    append_pair(out, ':', seconds / 60 % 60);
    append_pair(out, ':', seconds % 60);
    if (microseconds % kMicrosPerSecond == 0) return;
    out += '.';
    append_padded(out, microseconds % kMicrosPerSecond, 6);
    while (out.back() == '0') out.pop_back();
}

void append_datetime(std::pmr::string& out, TypeId type, std::int64_t value) {
    const std::int64_t days = type == TypeId::kDate ? value : timestamp_to_date(value);
    if (!is_finite_date(days)) {
        out += value > 0 ? "infinity" : "-infinity";
        return;
    }
    const CivilDate date = to_civil(days);
    if (type == TypeId::kTimestamp && date.year > 0 && date.year <= 9999 && value % kMicrosPerSecond == 0)
        return append_iso_time(out, date, floor_modulo(value, kMicrosPerDay) / kMicrosPerSecond);
    append_padded(out, static_cast<std::uint64_t>(date.year > 0 ? date.year : 1 - date.year), 4);
    append_pair(out, '-', static_cast<std::uint64_t>(date.month));
    append_pair(out, '-', static_cast<std::uint64_t>(date.day));
    if (type != TypeId::kDate) {
        out += ' ';
        append_clock(out, static_cast<std::uint64_t>(floor_modulo(value, kMicrosPerDay)));
    }
    if (type == TypeId::kTimestamptz) out += "+00";
    if (date.year <= 0) out += " BC";
}

}  // namespace sortie::engine
