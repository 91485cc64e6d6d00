#pragma once

#include <cstdint>
#include <string>

namespace sortie::engine::syntax {

enum class Schema : std::uint8_t { kUnsaid, kPublic, kTemporary, kInformation };

struct Name {
    std::string text;
    std::size_t position = 0;
    Schema schema = Schema::kUnsaid;
};

}  // namespace sortie::engine::syntax
