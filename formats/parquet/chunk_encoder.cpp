#include "formats/parquet/chunk_encoder.hpp"

#include <bit>

#include "formats/parquet/deltas.hpp"
#include "formats/parquet/runs.hpp"

namespace sortie::engine::parquet {
namespace {

// A reader holds a page of each column, and larger ones compress little better.
constexpr std::size_t kPageTargetBytes = 256 * kKiB;
constexpr std::size_t kPageTargetEntries = 32 * kKiB;

bool is_whole(const SchemaElement& leaf) {
    return leaf.physical == Physical::kInt32 || leaf.physical == Physical::kInt64;
}

/// The first segments, up to about a page's worth.
std::span<const Segment> next_page(std::span<const Segment> segments) {
    std::size_t count = 0;
    for (std::size_t bytes = 0, entries = 0;
         count < segments.size() && bytes < kPageTargetBytes && entries < kPageTargetEntries; ++count) {
        bytes += segments[count].plain.size();
        entries += segments[count].entries;
    }
    return segments.first(count);
}

std::size_t total_of(std::span<const Segment> segments, std::size_t Segment::*count) {
    std::size_t total = 0;
    for (const Segment& segment : segments) total += segment.*count;
    return total;
}

}  // namespace

ChunkEncoder::ChunkEncoder(Codec codec, Context& context, const Interrupt& interrupt)
    : codec_(codec),
      interrupt_(interrupt),
      codecs_(context),
      dictionary_(context),
      numbers_(context),
      page_(context),
      scratch_(context) {}

void ChunkEncoder::encode(const WrittenColumn& column, std::span<const Segment> segments, EncodedChunk& out) {
    const SchemaElement& leaf = column.leaf;
    const Encoding encoding = choose_encoding(leaf, segments, out.metadata);
    out.pages.clear();
    out.metadata = {.physical = *leaf.physical,
                    .codec = codec_,
                    .encoding = encoding,
                    .entries = total_of(segments, &Segment::entries)};
    out.metadata.statistics.nulls = out.metadata.entries - total_of(segments, &Segment::values);

    const Segment distinct{.plain = dictionary_.plain()};
    out.extremes =
        find_extremes(leaf, encoding == Encoding::kDictionary ? std::span(&distinct, 1) : segments);
    if (encoding == Encoding::kDictionary) {
        add_page({.kind = PageKind::kDictionary, .entries = dictionary_.size()}, distinct.plain, out);
        out.metadata.data_offset = out.pages.size();
        unwritten_positions_ = dictionary_.positions();
    }

    for (std::span<const Segment> page; !(page = next_page(segments)).empty();
         segments = segments.subspan(page.size())) {
        interrupt_.check();
        page_.clear();
        if (column.type.is_array) add_levels(page, &Segment::repetitions, 1);
        add_levels(page, &Segment::definitions, column.definition());
        add_values(leaf, encoding, page);
        add_page({.entries = total_of(page, &Segment::entries), .encoding = encoding}, page_.view(), out);
    }
}

Encoding ChunkEncoder::choose_encoding(const SchemaElement& leaf, std::span<const Segment> segments,
                                       const ChunkMetadata& last) {
    const Encoding otherwise = is_whole(leaf) ? Encoding::kDeltas : Encoding::kPlain;
    const Segment& sample = *std::ranges::max_element(segments, {}, &Segment::values);
    if (leaf.physical == Physical::kBoolean || sample.values == 0) return Encoding::kPlain;
    page_.clear();
    if (is_whole(leaf)) encode_deltas(sample.plain, plain_width(leaf), page_);
    const std::size_t bytes = is_whole(leaf) ? page_.size() : sample.plain.size();
    const double bits_each = 8 * static_cast<double>(bytes) / static_cast<double>(sample.values);
    const bool is_unlikely = last.entries > 0 && last.encoding != Encoding::kDictionary;
    return dictionary_.build(segments, plain_width(leaf), bits_each, is_unlikely) ? Encoding::kDictionary
                                                                                  : otherwise;
}

void ChunkEncoder::add_levels(std::span<const Segment> segments, std::string_view Segment::*levels,
                              std::uint8_t highest) {
    const auto width = static_cast<unsigned>(std::bit_width(highest));
    const std::size_t entries = total_of(segments, &Segment::entries);
    if (std::ranges::all_of(segments, &std::string_view::empty, levels))
        return page_.append_counted([&] { encode_repeats(highest, entries, width, page_); });
    numbers_.assign(entries, highest);
    for (std::uint32_t* next = numbers_.data(); const Segment& segment : segments)
        std::ranges::copy(segment.*levels, std::exchange(next, next + segment.entries));
    page_.append_counted([&] { encode_runs(numbers_.span(), width, page_); });
}

void ChunkEncoder::add_values(const SchemaElement& leaf, Encoding encoding,
                              std::span<const Segment> segments) {
    const std::size_t count = total_of(segments, &Segment::values);
    if (encoding == Encoding::kDictionary) {
        const auto width = static_cast<unsigned>(std::bit_width((dictionary_.size() - 1) | 1));
        page_.push_back(static_cast<char>(width));
        encode_runs(unwritten_positions_.first(count), width, page_);
        unwritten_positions_ = unwritten_positions_.subspan(count);
        return;
    }
    scratch_.clear();
    const bool stays_plain = encoding == Encoding::kPlain && leaf.physical != Physical::kBoolean;
    for (const Segment& segment : segments) (stays_plain ? page_ : scratch_).append(segment.plain);
    if (encoding == Encoding::kDeltas) encode_deltas(scratch_.view(), plain_width(leaf), page_);
    if (leaf.physical != Physical::kBoolean) return;
    numbers_.resize(count);
    std::ranges::copy(scratch_, numbers_.begin());
    pack<std::uint32_t>(numbers_.span(), 1, (count + kGroupSize - 1) / kGroupSize, page_);
}

void ChunkEncoder::add_page(PageHeader header, std::string_view page, EncodedChunk& out) {
    scratch_.clear();
    codecs_.compress(codec_, page, scratch_);
    header.bytes = page.size();
    header.stored_bytes = scratch_.size();
    const std::size_t start = out.pages.size();
    write_page_header(header, out.pages);
    out.metadata.bytes += out.pages.size() - start + page.size();
    out.pages.append(scratch_.span());
    out.metadata.stored_bytes = out.pages.size();
}

}  // namespace sortie::engine::parquet
