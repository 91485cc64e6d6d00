#pragma once

// All that is asked of simdjson. In a build without it, these throw 0A000.

#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>

#include "memory/context.hpp"
#include "types/json_text.hpp"

namespace sortie::engine {

// These throw 22P02 for text that is not JSON, and 54001 if it is nested too deeply. If their memory is a
// Context, simdjson's is charged to its budget.

void check_json(std::string_view text, std::pmr::memory_resource* memory);
/// Appends the text as jsonb holds it.
void append_jsonb(std::pmr::string& out, std::string_view text);

/// Splits many objects into their members, with one parser. It checks their structure, and leaves numbers and
/// nested values as they are written. For one thread.
class JsonSplitter {
public:
    /// So many bytes must be readable after each text.
    static constexpr std::size_t kPadding = 64;

    struct Member {
        std::string_view key;
        JsonKind kind;
        /// As it is written, and a part of the object's text.
        std::string_view json;
        /// The same, but for a string what it stands for.
        std::string_view text;

        bool has_escapes() const { return kind == JsonKind::kString && text.data() != json.data() + 1; }
    };

    explicit JsonSplitter(Context& context);
    ~JsonSplitter();

    /// Keys and texts that have escapes last until the next call.
    std::span<const Member> split(std::string_view object);
    /// As append_jsonb().
    void append_jsonb(std::pmr::string& out, const Member& member);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace sortie::engine
