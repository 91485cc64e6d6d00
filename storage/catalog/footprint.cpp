#include "storage/catalog/footprint.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMallocOverhead = 16;

/// What an object holds beyond its own size.
struct HeapBytes {
    template <class... Parts>
    static std::size_t of_all(const Parts&... parts) {
        return (of(parts) + ...);
    }

    template <class T>
        requires std::is_trivially_copyable_v<T>
    static std::size_t of(const T&) {
        return 0;
    }
    static std::size_t of(const std::string& text) {
        return text.capacity() > std::string().capacity() ? text.capacity() + 1 + kMallocOverhead : 0;
    }
    template <class T>
    static std::size_t of(const std::vector<T>& items) {
        std::size_t bytes = items.capacity() > 0 ? items.capacity() * sizeof(T) + kMallocOverhead : 0;
        for (const T& item : items) bytes += of(item);
        return bytes;
    }
    static std::size_t of(const Value& value) {
        const auto* text = std::get_if<std::string>(&value);
        return text != nullptr ? of(*text) : 0;
    }
    static std::size_t of(const TableColumn& column) {
        const Collation* collation = column.collation.get();
        return of_all(column.name, column.default_sql, column.sequence, column.comment,
                      column.earlier_value) +
               (collation != nullptr ? sizeof(Collation) + of_all(collation->name, collation->locale) : 0);
    }
    static std::size_t of(const Check& check) { return of_all(check.name, check.sql); }
    static std::size_t of(const Index& index) { return of_all(index.name, index.keys); }
    static std::size_t of(const ColumnStatistics::CommonValue& common) { return of(common.value); }
    static std::size_t of(const ColumnStatistics& column) { return of_all(column.common, column.histogram); }
};

}  // namespace

std::size_t footprint(const Table& table) {
    return sizeof table + HeapBytes::of_all(table.name, table.columns, table.layout.fields(), table.indexes,
                                            table.checks, table.comment);
}

std::size_t footprint(const View& view) {
    return sizeof view +
           HeapBytes::of_all(view.name, view.sql, view.columns, view.dependencies, view.comment);
}

std::size_t footprint(const ColumnStatistics& column) { return sizeof column + HeapBytes::of(column); }

}  // namespace sortie::engine
