// Reading and printing intervals.

#include <algorithm>
#include <charconv>
#include <cmath>
#include "types/ascii.hpp"
#include "types/datetime_text.hpp"
#include "types/failure.hpp"
#include "types/interval.hpp"

namespace sortie::engine {
namespace {

/// Reads "1 year 2 mons -3 days 04:05:06 ago", "1-2" and "P1Y2M3DT4H".
class IntervalReader {
public:
    explicit IntervalReader(std::string_view text)
        : text_(text), lower_(to_lower(trim_spaces(text))), rest_(lower_) {}

    Interval read(std::string_view bare_unit) {
        if (rest_.ends_with("infinity"))
            fail(sqlstate::kFeatureNotSupported, "infinite intervals are not supported");
        if (skip("p")) return read_iso();
        skip("@");
        do {
            skip_blanks();
            const bool negative = rest_.starts_with('-');
            const Quantity quantity = read_quantity();
            if (skip(":")) {
                read_clock(quantity, negative);
            } else if (rest_.size() > 1 && rest_[0] == '-' && is_digit(rest_[1]) && skip("-")) {
                add_part(quantity, TimeUnit::kYear);
                add_part({read_quantity().whole * (negative ? -1 : 1)}, TimeUnit::kMonth);
            } else {
                add_part(quantity, read_unit(bare_unit));
            }
            skip_blanks();
        } while (!rest_.empty() && rest_ != "ago");
        return rest_.empty() ? total_ : negate(total_);
    }

private:
    struct Quantity {
        std::int64_t whole = 0;
        double fraction = 0;
    };

    [[noreturn]] void reject() const {
        fail(sqlstate::kInvalidDatetimeFormat, "invalid input syntax for type interval: \"{}\"", text_);
    }
    [[noreturn]] void reject_field() const {
        fail(sqlstate::kIntervalFieldOverflow, "interval field value out of range: \"{}\"", text_);
    }
    bool skip(std::string_view prefix) { return take_prefix(rest_, prefix); }

    void skip_blanks() {
        while (!rest_.empty() && (is_space(rest_.front()) || rest_.front() == ',')) rest_.remove_prefix(1);
    }
    std::string_view take_while(bool (*wanted)(char)) {
        const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, wanted));
        rest_.remove_prefix(taken.size());
        return taken;
    }

    Quantity read_quantity() {
        const bool negative = take_sign(rest_);
        take_while(is_space);
        Quantity quantity;
        const std::string_view whole = take_while(is_digit);
        const char* point = rest_.data();
        if (std::from_chars(whole.data(), point, quantity.whole).ec == std::errc::result_out_of_range)
            reject_field();
        if (skip(".") && !take_while(is_digit).empty()) {
            std::from_chars(point, rest_.data(), quantity.fraction);
        } else if (whole.empty()) {
            reject();
        }
        return negative ? Quantity{-quantity.whole, -quantity.fraction} : quantity;
    }

    TimeUnit read_unit(std::string_view bare_unit) {
        skip_blanks();
        const std::string_view word = rest_ == "ago" ? "" : take_while(is_letter);
        const bool is_last = rest_.empty() || rest_ == "ago";
        const auto unit = find_time_unit(!word.empty() ? word : is_last ? bare_unit : "day");
        if (!unit) reject();
        return *unit;
    }

    void read_clock(Quantity first, bool negative) {
        const Quantity second = read_quantity();
        const bool has_seconds = skip(":");
        const bool lacks_hours = !has_seconds && second.fraction != 0;  // 1:30.5 is minutes and seconds
        const std::int64_t minutes = lacks_hours ? std::abs(first.whole) : second.whole;
        const Quantity seconds = has_seconds ? read_quantity() : lacks_hours ? second : Quantity{};
        if (minutes < 0 || minutes > 59 || seconds.whole < 0 || seconds.whole > 60) reject_field();
        const int sign = negative ? -1 : 1;
        add_part(lacks_hours ? Quantity{} : first, TimeUnit::kHour);
        add_part({sign * minutes}, TimeUnit::kMinute);
        add_part({sign * seconds.whole, sign * seconds.fraction}, TimeUnit::kSecond);
    }

    Interval read_iso() {
        bool in_time = false;
        do {
            in_time |= skip("t");
            const Quantity quantity = read_quantity();
            const std::string_view letter = rest_.substr(0, 1);
            if (letter.empty() || is_among(letter, "- : t"))
                fail(sqlstate::kFeatureNotSupported,
                     "an interval in ISO 8601's alternative format is not supported: \"{}\"", text_);
            if (!is_among(letter, in_time ? "h m s" : "y m w d")) reject();
            add_part(quantity, letter == "m" && !in_time ? TimeUnit::kMonth : *find_time_unit(letter));
            skip(letter);
        } while (!rest_.empty());
        return total_;
    }

    void add_part(Quantity quantity, TimeUnit unit) {
        const unsigned bit = 1U << static_cast<unsigned>(unit);
        if (std::exchange(seen_units_, seen_units_ | bit) & bit) reject();
        const Interval one = unit_length(unit);
        const Int128 count = quantity.whole;
        const double months = quantity.fraction * one.months;
        const double days = quantity.fraction * (unit == TimeUnit::kMonth ? kDaysPerMonth : one.days);
        const double time = quantity.fraction * static_cast<double>(one.microseconds) +
                            (days - std::trunc(days)) * kMicrosPerDay;
        total_ = checked_interval(
            total_.microseconds + count * one.microseconds + std::llrint(time),
            total_.days + count * one.days + static_cast<int>(days),
            total_.months + count * one.months + (unit == TimeUnit::kMonth ? 0 : std::llrint(months)));
    }

    std::string_view text_;
    std::string lower_;
    std::string_view rest_;
    Interval total_;
    unsigned seen_units_ = 0;
};

}  // namespace

Interval parse_interval(std::string_view text, std::string_view bare_unit) {
    return IntervalReader(text).read(bare_unit);
}

void append_interval(std::pmr::string& out, Interval value) {
    std::int64_t previous = 0;  // the last field shown: a positive one after a negative gets a sign
    const auto begin_field = [&](std::int64_t field) {
        if (previous != 0) out += previous < 0 && field > 0 ? " +" : " ";
        previous = field;
    };
    for (const auto& [count, unit] :
         {std::pair{value.months / 12, "year"}, {value.months % 12, "mon"}, {value.days, "day"}}) {
        if (count == 0) continue;
        begin_field(count);
        out += fmt::format("{} {}{}", count, unit, count == 1 ? "" : "s");
    }
    if (value.microseconds == 0 && previous != 0) return;
    begin_field(value.microseconds);
    const auto time = static_cast<std::uint64_t>(value.microseconds);
    if (value.microseconds < 0) out += '-';
    append_clock(out, value.microseconds < 0 ? -time : time);
}

}  // namespace sortie::engine
