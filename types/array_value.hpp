#pragma once

// How a one-dimensional array is held, in memory and in the file: its elements back to back.
//
//   element = | varint: 0 for NULL, else 1 + the size of the value | the value in its form |
//
// There is no header, so the empty string is the empty array, and arrays concatenate as bytes do.

#include <cstring>
#include <string>
#include <string_view>

#include "types/vector.hpp"

namespace sortie::engine {

void append_null_element(std::pmr::string& array);
void append_element(std::pmr::string& array, std::string_view bytes);
void append_element(std::pmr::string& array, std::int64_t value);
void append_element(std::pmr::string& array, double value);
void append_element(std::pmr::string& array, Numeric value);
void append_element(std::pmr::string& array, Interval value);
/// These two take NULLs as well.
void append_element(std::pmr::string& array, const Vector& source, std::size_t row);
void append_value_element(std::pmr::string& array, const Value& value);

/// Steps through an array. Damaged bytes throw XX001.
class ArrayReader {
public:
    ArrayReader(TypeId element, std::string_view array) : form_(Type(element).form()), rest_(array) {}

    /// Moves to the next element, the first at first. False at the end.
    bool next();

    /// The elements after this one, as an array.
    std::string_view rest() const { return rest_; }
    bool is_null() const { return is_null_; }
    /// T is the C++ type of the element's form. Bytes point into the array.
    template <class T>
    T get() const {
        if constexpr (std::is_same_v<T, std::string_view>) {
            return bytes_;
        } else {
            T value;
            std::memcpy(&value, bytes_.data(), sizeof value);
            return value;
        }
    }
    Value value() const;
    void copy_to(Vector& out, std::size_t row) const;

private:
    Form form_;
    std::string_view rest_;
    std::string_view bytes_;
    bool is_null_ = true;
};

std::size_t count_elements(TypeId element, std::string_view array);
std::vector<Value> elements_of(TypeId element, std::string_view array);

}  // namespace sortie::engine
