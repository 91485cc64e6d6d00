#pragma once
#include <cstdint>
namespace sortie::engine {
inline constexpr std::size_t kPageBytes = 8192;
using SegmentId = std::uint32_t;
}  // namespace sortie::engine
