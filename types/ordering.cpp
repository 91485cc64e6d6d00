#include "types/ordering.hpp"

#include <xxhash.h>

#include "types/array_value.hpp"
#include "types/json_order.hpp"

namespace sortie::engine {

int compare_arrays(TypeId element, std::string_view a, std::string_view b) {
    return with_form(Type(element).form(), [&]<class T>(T) {
        for (ArrayReader left(element, a), right(element, b);;) {
            const bool has_left = left.next();
            const bool has_right = right.next();
            if (!has_left || !has_right) return has_left - has_right;
            const int order = left.is_null() || right.is_null()
                                  ? left.is_null() - right.is_null()
                                  : compare_as(element, left.get<T>(), right.get<T>());
            if (order != 0) return order;
        }
    });
}

int compare_structures(Type type, std::string_view a, std::string_view b) {
    return type.is_array ? compare_arrays(type.id, a, b) : compare_jsonb(a, b);
}

int compare_values(Type type, const Value& a, const Value& b) {
    return with_form(type.form(),
                     [&]<class T>(T) { return compare_as(type, value_as<T>(a), value_as<T>(b)); });
}

std::uint64_t hash_structure(Type type, std::string_view value) {
    const TypeId element = type.id;
    if (element == TypeId::kJsonb) {
        std::uint64_t hash = type.is_array ? 0 : hash_jsonb(value, 0);
        for (ArrayReader reader(element, type.is_array ? value : ""); reader.next();)
            hash = hash_jsonb(reader.is_null() ? "" : reader.get<std::string_view>(), hash);
        return hash;
    }
    return with_form(Type(element).form(), [&]<class T>(T) {
        if constexpr (std::is_same_v<T, std::string_view> || std::is_same_v<T, std::int64_t>) {
            return XXH3_64bits(value.data(), value.size());
        } else {
            XXH64_hash_t hash = 0;
            for (ArrayReader reader(element, value); reader.next();) {
                const std::uint64_t word = reader.is_null() ? 1 : order_prefix(reader.get<T>());
                hash = XXH3_64bits_withSeed(&word, sizeof word, hash);
            }
            return hash;
        }
    });
}

}  // namespace sortie::engine
