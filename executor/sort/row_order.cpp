#include "executor/sort/row_order.hpp"

namespace sortie::engine {

RowOrder::RowOrder(const RowLayout& layout, std::span<const KeyColumn> keys) {
    for (const KeyColumn& key : keys) keys_.push_back({layout.fields()[key.column], key.direction});
}

int RowOrder::compare_rows(RowPointer a, RowPointer b, std::size_t first_key) const {
    for (const Key& key : std::span(keys_).subspan(first_key)) {
        const bool a_is_null = key.field.is_null(a);
        const bool b_is_null = key.field.is_null(b);
        if (a_is_null != b_is_null) return compare_nulls(a_is_null, b_is_null, key.direction);
        if (a_is_null) continue;
        const int order =
            key.field.with_reader([&](auto read) { return compare_as(key.field.type, read(a), read(b)); });
        if (order != 0) return (order < 0) != key.direction.descending ? -1 : 1;
    }
    return 0;
}

}  // namespace sortie::engine
