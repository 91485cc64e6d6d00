#pragma once

#include <bit>

#include "memory/array.hpp"
#include "storage/buffer/page.hpp"

namespace sortie::engine {

/// A bit for each page of the file: 16 kB for a gigabyte.
class PlaceSet {
public:
    explicit PlaceSet(Context& context) : words_(context) {}

    bool contains(Place place) const {
        return place < capacity() && (words_[place / kBits] & bit(place)) != 0;
    }
    void erase(Place place) noexcept {
        if (place < capacity()) words_[place / kBits] &= ~bit(place);
    }
    void insert(Place place) {
        make_room_for(place);
        words_[place / kBits] |= bit(place);
    }
    /// After this, inserting `place` cannot fail.
    void make_room_for(Place place) {
        while (place >= capacity()) words_.push_back(0);
    }

    /// The first place from `from` on that is not in the set.
    Place next_absent(Place from) const { return next(from, ~std::uint64_t{0}, ~Place{0}); }
    /// The first that is, or `stop`.
    Place next_present(Place from, Place stop) const {
        const Place found = next(from, 0, stop);
        return found < stop && contains(found) ? found : stop;
    }
    /// One past the last place in the set.
    Place end() const {
        std::size_t count = words_.size();
        while (count > 0 && words_[count - 1] == 0) --count;
        return count == 0 ? 0
                          : static_cast<Place>(count * kBits) -
                                static_cast<Place>(std::countl_zero(words_[count - 1]));
    }

private:
    static constexpr Place kBits = 64;

    static std::uint64_t bit(Place place) { return std::uint64_t{1} << place % kBits; }
    std::size_t capacity() const { return words_.size() * kBits; }

    Place next(Place from, std::uint64_t flip, Place stop) const {
        for (; from < capacity() && from < stop; from += kBits - from % kBits) {
            const std::uint64_t ahead = (words_[from / kBits] ^ flip) >> from % kBits;
            if (ahead != 0) return from + static_cast<Place>(std::countr_zero(ahead));
        }
        return from;
    }

    Array<std::uint64_t> words_;
};

}  // namespace sortie::engine
