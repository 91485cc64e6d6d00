#include "types/array_value.hpp"

#include "types/failure.hpp"
#include "types/numeric_check.hpp"

namespace sortie::engine {
namespace {

constexpr unsigned kMoreBit = 0x80;

template <class T>
void append_fixed_element(std::pmr::string& array, T value) {
    append_element(array, std::string_view(reinterpret_cast<const char*>(&value), sizeof value));
}

[[noreturn]] void fail_damaged_array() { fail(sqlstate::kDataCorrupted, "an array value is damaged"); }

}  // namespace

void append_null_element(std::pmr::string& array) { array.push_back('\0'); }

void append_element(std::pmr::string& array, std::string_view bytes) {
    std::size_t header = bytes.size() + 1;
    for (; header >= kMoreBit; header >>= 7) array.push_back(static_cast<char>(header | kMoreBit));
    array.push_back(static_cast<char>(header));
    array.append(bytes);
}

void append_element(std::pmr::string& array, std::int64_t value) { append_fixed_element(array, value); }
void append_element(std::pmr::string& array, double value) { append_fixed_element(array, value); }
void append_element(std::pmr::string& array, Numeric value) { append_fixed_element(array, value); }
void append_element(std::pmr::string& array, Interval value) { append_fixed_element(array, value); }

void append_element(std::pmr::string& array, const Vector& source, std::size_t row) {
    if (source.is_null(row)) return append_null_element(array);
    with_form(source.type().form(), [&]<class T>(T) { append_element(array, source.data<T>()[row]); });
}

void append_value_element(std::pmr::string& array, const Value& value) {
    std::visit(
        [&]<class T>(const T& held) {
            if constexpr (std::is_same_v<T, NullValue>) {
                append_null_element(array);
            } else {
                append_element(array, held);
            }
        },
        value);
}

bool ArrayReader::next() {
    if (rest_.empty()) return false;
    std::size_t header = 0;
    for (unsigned shift = 0, byte = kMoreBit; byte & kMoreBit; shift += 7) {
        if (rest_.empty() || shift > 28) fail_damaged_array();
        byte = static_cast<unsigned char>(rest_.front());
        rest_.remove_prefix(1);
        header |= std::size_t{byte & ~kMoreBit} << shift;
    }
    is_null_ = header == 0;
    if (is_null_) return true;
    const std::size_t size = header - 1;
    const bool fits_form =
        form_ == Form::kBytes || size == with_form(form_, [](auto held) { return sizeof held; });
    if (size > rest_.size() || !fits_form) fail_damaged_array();
    bytes_ = rest_.substr(0, size);
    rest_.remove_prefix(size);
    if (form_ == Form::kNumeric && !is_well_formed(get<Numeric>())) fail_damaged_array();
    return true;
}

Value ArrayReader::value() const {
    if (is_null_) return {};
    return with_form(form_, [&]<class T>(T) { return value_of(get<T>()); });
}

void ArrayReader::copy_to(Vector& out, std::size_t row) const {
    if (is_null_) return out.set_null(row);
    with_form(form_, [&]<class T>(T) { out.data<T>()[row] = get<T>(); });
}

std::vector<Value> elements_of(TypeId element, std::string_view array) {
    std::vector<Value> elements;
    elements.reserve(count_elements(element, array));
    for (ArrayReader reader(element, array); reader.next();) elements.push_back(reader.value());
    return elements;
}

std::size_t count_elements(TypeId element, std::string_view array) {
    std::size_t count = 0;
    for (ArrayReader reader(element, array); reader.next();) ++count;
    return count;
}

}  // namespace sortie::engine
