#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace sortie::engine::syntax {

enum class Schema : std::uint8_t { kUnsaid, kPublic, kTemporary, kInformation };

struct Name {
    std::string text;
    std::size_t position = 0;
    Schema schema = Schema::kUnsaid;
};

inline Name full_name(std::string text, bool is_temporary) {
    return {std::move(text), 0, is_temporary ? Schema::kTemporary : Schema::kPublic};
}

}  // namespace sortie::engine::syntax
