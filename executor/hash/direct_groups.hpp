// Remembers groups in a plain array, by their keys, where those have few possible values.
//
// Each key is a digit of a place in the array: an integer by its distance from the lowest, and a text that
// comes with a dictionary's codes by a number that it gets when first seen. Finding a group then takes no
// hash and no comparison. It is only a cache: what it lacks is in the hash table.
#pragma once

#include <boost/container/flat_map.hpp>
#include <vector>

#include "memory/array.hpp"
#include "types/batch.hpp"

namespace sortie::engine {

class DirectGroups {
public:
    DirectGroups(std::span<const Type> types, Context& context, std::size_t share);

    /// Sets found[row] for each of `rows`. `look_up(missed)` does so for those that it does not remember.
    template <class LookUp>
    void find(std::span<const Vector* const> keys, Selection rows, std::byte** found, const LookUp& look_up) {
        if (!can_number(keys)) return look_up(rows);
        rows_seen_ += rows.size();
        std::array<RowIndex, kBatchRows> buffer;
        if (!groups_.empty()) rows = recall(keys, rows, found, buffer.data());
        if (rows.empty()) return;
        look_up(rows);
        remember(keys, rows, found);
    }

    void clear();
    std::size_t size() const { return groups_.size(); }
    std::size_t bytes() const { return groups_.bytes(); }

private:
    struct Digit {
        std::int64_t lowest = 0;
        std::size_t count = 0;
        /// From 1, since 0 stands for NULL.
        boost::container::flat_map<std::string, std::int64_t, std::less<>> texts;
    };

    bool can_number(std::span<const Vector* const> keys) const;
    /// By row. `buffer` is for those of texts.
    const std::int64_t* numbers_of(std::size_t key, const Vector& column, Selection rows,
                                   std::int64_t* buffer);
    void find_places(std::span<const Vector* const> keys, Selection rows, std::size_t* places);
    Selection recall(std::span<const Vector* const> keys, Selection rows, std::byte** found,
                     RowIndex* missed);
    void remember(std::span<const Vector* const> keys, Selection rows, std::byte* const* found);
    void grow_to_hold(std::span<const Vector* const> keys, Selection rows);

    std::vector<Digit> digits_;
    std::size_t most_places_;
    bool suits_types_;
    /// The keys have shown too many values.
    bool has_given_up_ = false;
    std::size_t rows_seen_ = 0;
    Array<std::byte*> groups_;
};

}  // namespace sortie::engine
