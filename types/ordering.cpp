#include "types/ordering.hpp"

#include <xxhash.h>

#include "types/array_value.hpp"

namespace sortie::engine {

int compare_arrays(TypeId element, std::string_view a, std::string_view b) {
    return with_form(Type(element).form(), [&]<class T>(T) {
        for (ArrayReader left(element, a), right(element, b);;) {
            const bool has_left = left.next();
            const bool has_right = right.next();
            if (!has_left || !has_right) return has_left - has_right;
            const int order = left.is_null() || right.is_null() ? left.is_null() - right.is_null()
                                                                : compare(left.get<T>(), right.get<T>());
            if (order != 0) return order;
        }
    });
}

int compare_values(Type type, const Value& a, const Value& b) {
    return with_form(type.form(),
                     [&]<class T>(T) { return compare_as(type, value_as<T>(a), value_as<T>(b)); });
}

std::uint64_t hash_array(TypeId element, std::string_view array) {
    return with_form(Type(element).form(), [&]<class T>(T) {
        if constexpr (std::is_same_v<T, std::string_view> || std::is_same_v<T, std::int64_t>) {
            return XXH3_64bits(array.data(), array.size());
        } else {
            XXH64_hash_t hash = 0;
            for (ArrayReader reader(element, array); reader.next();) {
                const std::uint64_t word = reader.is_null() ? 1 : order_prefix(reader.get<T>());
                hash = XXH3_64bits_withSeed(&word, sizeof word, hash);
            }
            return hash;
        }
    });
}

}  // namespace sortie::engine
