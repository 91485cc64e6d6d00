#include "executor/expr/in_list.hpp"

#include <boost/container/static_vector.hpp>

#include "executor/hash/alike_rows.hpp"
#include "types/equality.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMostTestedInTurn = 8;  // with no branch, so many take as long as one search
constexpr std::uint64_t kMostBits = 4096;     // are cleared in the time of a few rows

/// False if they are too far apart, or too many to mark afresh for these rows.
bool find_in_bitmap(const std::int64_t* values, std::span<const Value> list, Selection rows,
                    std::int64_t* found) {
    const auto lowest = static_cast<std::uint64_t>(std::get<std::int64_t>(list.front()));
    const auto distance = [lowest](std::int64_t value) { return static_cast<std::uint64_t>(value) - lowest; };
    if (distance(std::get<std::int64_t>(list.back())) >= kMostBits || list.size() > 4 * rows.size())
        return false;

    std::array<std::uint64_t, kMostBits / 64 + 1> bits{};
    for (const Value& item : list) {
        const std::uint64_t bit = distance(std::get<std::int64_t>(item));
        bits[bit / 64] |= std::uint64_t{1} << bit % 64;
    }
    for (const RowIndex row : rows) {
        const std::uint64_t bit = std::min(distance(values[row]), kMostBits);
        found[row] = static_cast<std::int64_t>(bits[bit / 64] >> bit % 64 & 1);
    }
    return true;
}

/// False unless they are a few, and all of the operand's scale.
bool find_among_coefficients(const Vector& operand, std::span<const Value> list, Selection rows,
                             std::int64_t* found) {
    boost::container::static_vector<std::int64_t, kMostTestedInTurn> items;
    for (const Value& item : list) {
        const auto number = std::get<Numeric>(item);
        if (items.size() == items.capacity() || !number.is_narrow() || number.scale != operand.scale())
            return false;
        items.push_back(static_cast<std::int64_t>(number.coefficient));
    }
    for (const std::int64_t* values = operand.coefficients(); const RowIndex row : rows) {
        found[row] = 0;
        for (const std::int64_t item : items) found[row] |= values[row] == item;
    }
    return true;
}

/// False unless they are a few short ones.
bool find_among_texts(const std::string_view* values, std::span<const Value> list, Selection rows,
                      std::int64_t* found) {
    boost::container::static_vector<std::pair<ShortText, std::size_t>, kMostTestedInTurn> items;
    for (const Value& item : list) {
        const std::string_view text = std::get<std::string>(item);
        if (items.size() == items.capacity() || text.size() > ShortText::kLongest) return false;
        items.emplace_back(ShortText(text), text.size());
    }
    for (const RowIndex row : rows) {
        const ShortText own(values[row].substr(0, ShortText::kLongest));
        bool is_found = false;
        for (const auto& [words, size] : items)
            is_found |= (own.difference(words) | (size ^ values[row].size())) == 0;
        found[row] = is_found;
    }
    return true;
}

}  // namespace

void find_in_list(const Vector& operand, const InList& list, Selection rows, std::int64_t* found) {
    if (AlikeRows alike; operand.code_count() > 0 && alike.find(std::array{&operand}, rows)) {
        find_in_list(operand, list, alike.firsts(), found);
        for (const RowIndex* first_of = alike.first_of(); const RowIndex row : rows)
            found[row] = found[first_of[row]];
        return;
    }
    std::array<RowIndex, kBatchRows> present;
    if (operand.may_have_nulls() || list.values->empty()) {
        for (const RowIndex row : rows) found[row] = 0;
        if (list.values->empty()) return;
        rows = {present.begin(), std::ranges::copy_if(rows, present.begin(), [&](RowIndex row) {
                                     return !operand.is_null(row);
                                 }).out};
    }

    const Type type = operand.type();
    if (type.form() == Form::kInt && find_in_bitmap(operand.data<std::int64_t>(), *list.values, rows, found))
        return;
    if (operand.is_narrow() && find_among_coefficients(operand, *list.values, rows, found)) return;
    if (type.form() == Form::kBytes && !has_structure(type) &&
        find_among_texts(operand.data<std::string_view>(), *list.values, rows, found))
        return;
    with_form(type.form(), [&]<class T>(T) {
        const auto precedes = [&](T a, T b) { return compare_as(type, a, b) < 0; };
        for (const T* values = operand.data<T>(); const RowIndex row : rows)
            found[row] = std::ranges::binary_search(*list.values, values[row], precedes, value_as<T>);
    });
}

}  // namespace sortie::engine
