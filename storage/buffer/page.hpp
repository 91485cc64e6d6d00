#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace sortie::engine {

static_assert(std::endian::native == std::endian::little, "the file format is little-endian");

inline constexpr std::size_t kPageBytes = 8192;

/// Where a page lies in the file, counted in pages.
using Place = std::uint32_t;
/// Grows with every commit, and with every snapshot taken inside a transaction.
using Epoch = std::uint64_t;
/// Names one array of pages: a heap, an index, a table's description.
using SegmentId = std::uint32_t;

/// The file's two headers come first.
inline constexpr Place kFirstPlace = 2;

/// Every page starts with this.
struct PageStamp {
    /// Of the rest of the page and its place. Set when the page is written to the file.
    std::uint64_t checksum;
    /// When the page was put in this place.
    Epoch epoch;
};

/// One version of a page. The epoch tells it from whatever else has lain in the same place.
struct PageRef {
    /// 0 if there is no page.
    Place place = 0;
    /// The owner's: what it wants to know about the page without reading it.
    std::uint32_t note = 0;
    Epoch epoch = 0;
};

/// Throws XX001.
[[noreturn]] void fail_damaged(std::string_view what);

}  // namespace sortie::engine
