#include "storage/heap/page_layouts.hpp"

#include <cstring>

namespace sortie::engine {
namespace {

std::string_view earlier_bytes(const TableColumn& column) {
    const auto* bytes = std::get_if<std::string>(&column.earlier_value);
    return bytes != nullptr ? *bytes : std::string_view();
}

void store_earlier_value(std::byte* to, const Value& value, std::size_t width) {
    std::visit(
        [&]<class T>(const T& held) {
            if constexpr (std::is_same_v<T, double>) {
                width == sizeof(float) ? store(to, static_cast<float>(held)) : store(to, held);
            } else if constexpr (std::is_trivially_copyable_v<T>) {
                std::memcpy(to, &held,
                            std::min(width, sizeof held));  // the low bytes of an integer come first
            }
        },
        value);
}

}  // namespace

std::size_t bytes_added_to(const Table& table) {
    return table.added_columns == 0 ? 0 : PageLayouts(table).growth_since(0);
}

const RowLayout& PageLayouts::earlier(std::uint16_t number) {
    if (earlier_ && number == earlier_number_) return *earlier_;
    const std::size_t count = table_.columns_under(number);
    const std::vector<Type> types = table_.types();
    earlier_ = std::make_unique<RowLayout>(std::span(types).first(count));
    earlier_number_ = number;
    growth_ = table_.layout.fixed_bytes() - earlier_->fixed_bytes();
    for (const TableColumn& column : std::span(table_.columns).subspan(count))
        growth_ += earlier_bytes(column).size();
    return *earlier_;
}

std::size_t PageLayouts::growth_since(std::uint16_t number) {
    earlier(number);
    return growth_;
}

void PageLayouts::widen(std::uint16_t number, RowPointer row, Array<std::byte>& out) {
    const RowLayout& old = earlier(number);
    const std::size_t size = old.size_of(row) + growth_;
    out.resize(out.size() + size);
    std::byte* wide = out.end() - size;
    auto end = static_cast<std::uint32_t>(table_.layout.fixed_bytes());
    std::memset(wide, 0, end);
    for (const Field& field : table_.layout.fields()) {
        const TableColumn& column = table_.columns[field.index];
        const Field* before = field.index < old.fields().size() ? &old.fields()[field.index] : nullptr;
        if (before != nullptr ? before->is_null(row) : is_null(column.earlier_value))
            wide[field.index / 8] |= std::byte{1} << field.index % 8;
        if (field.type.form() == Form::kBytes) {
            const std::string_view bytes = before != nullptr ? before->bytes(row) : earlier_bytes(column);
            end += static_cast<std::uint32_t>(bytes.copy(reinterpret_cast<char*>(wide + end), bytes.size()));
            store(wide + field.offset, end);
        } else if (before != nullptr) {
            std::memcpy(wide + field.offset, row + before->offset, field.width);
        } else {
            store_earlier_value(wide + field.offset, column.earlier_value, field.width);
        }
    }
}

}  // namespace sortie::engine
