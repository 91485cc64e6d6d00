#pragma once

// Walks over JSON that is known to be valid.
//
// jsonb is held as the text that PostgreSQL prints for it: keys in order and once each, one spelling for each
// string and number. So json and jsonb share their operators, a part of a value is a view of its bytes, and
// printing is copying. Damaged text may give nonsense, but is never read past its end.

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <string>
#include <string_view>

namespace sortie::engine {

inline constexpr std::size_t kMaxJsonDepth = 200;
/// Throws 54001 past it.
void require_json_depth(std::size_t depth);

/// In jsonb's order.
enum class JsonKind : std::uint8_t { kNull, kString, kNumber, kBoolean, kArray, kObject };

JsonKind kind_of_json(std::string_view value);
inline bool is_json_container(std::string_view value) { return kind_of_json(value) >= JsonKind::kArray; }

/// Steps through an array's elements or an object's members. A scalar has none.
class JsonItems {
public:
    explicit JsonItems(std::string_view container);

    /// Moves to the next, the first at first. False at the end.
    bool next();
    /// With its quotes; empty in an array.
    std::string_view key() const { return key_; }
    std::string_view value() const { return value_; }

private:
    std::string_view take_value();

    std::string_view rest_;
    std::string_view key_;
    std::string_view value_;
    bool is_object_ = false;
};

std::size_t count_json_items(std::string_view container);

/// Of several members with the key, which json may have, the last counts.
std::optional<std::string_view> find_json_member(std::string_view object, std::string_view key,
                                                 bool has_unique_keys);
/// Counting from 0, or back from -1.
std::optional<std::string_view> find_json_element(std::string_view array, std::int64_t index);

/// The text that a string stands for. That is a part of it, or if it has escapes is made in `space`.
std::string_view unquote_json(std::string_view string, std::pmr::string& space);
bool json_string_is(std::string_view string, std::string_view text);
void append_json_string(std::pmr::string& out, std::string_view text);

}  // namespace sortie::engine
