#include "storage/columns/integer_stream.hpp"

#include <numeric>

#include "storage/columns/bit_packing.hpp"

namespace sortie::engine {
namespace {

using Integers = std::array<std::int64_t, kBatchRows>;

// Runs and dictionaries are slower to read, so they must save this many times the space.
constexpr std::size_t kLeastGainOfRuns = 3;
constexpr std::size_t kLeastGainOfDictionary = 2;
constexpr std::size_t kMostDictionaryEntries = 256;
constexpr unsigned kNarrowestTried = 9;  // narrower values have little to gain from a factor or a dictionary

constexpr std::size_t kMostReadAlone = 4;  // for so few values, a piece that crosses pages is not joined
constexpr std::size_t kSparseShare = 4;    // picking one value takes as long as unpacking this many

std::uint64_t distance_up(std::int64_t from, std::int64_t to) {
    return static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
}

std::uint64_t common_factor(std::span<const std::int64_t> values, std::int64_t least) {
    std::uint64_t factor = 0;
    for (const std::int64_t value : values) {
        const std::uint64_t distance = distance_up(least, value);
        if (factor == 0 || distance % factor != 0) factor = std::gcd(factor, distance);
        if (factor == 1) break;
    }
    return factor;
}

void append_values(std::span<const std::int64_t> values, const StreamHeader& header, Array<std::byte>& out) {
    append_plain(out, header);
    if (header.step == 1) return pack_bits(values, header.range.least, header.width, out);
    Integers steps;
    for (std::size_t i = 0; i < values.size(); ++i)
        steps[i] = static_cast<std::int64_t>(distance_up(header.range.least, values[i]) / header.step);
    pack_bits({steps.data(), values.size()}, 0, header.width, out);
}

/// Returns how many distinct values there are, or 0 if they are too many.
std::size_t find_dictionary(std::span<const std::int64_t> values, Integers& distinct, Integers& codes) {
    constexpr int kSlotBits = 10;
    constexpr std::uint64_t kScrambler = 0x9e3779b97f4a7c15;
    std::array<std::uint16_t, 1 << kSlotBits> slots{};  // a code plus 1
    std::size_t count = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        std::size_t slot = static_cast<std::uint64_t>(values[i]) * kScrambler >> (kWordBits - kSlotBits);
        while (slots[slot] != 0 && distinct[slots[slot] - 1U] != values[i]) slot = (slot + 1) % slots.size();
        if (slots[slot] == 0) {
            if (count == kMostDictionaryEntries) return 0;
            distinct[count] = values[i];
            slots[slot] = static_cast<std::uint16_t>(++count);
        }
        codes[i] = slots[slot] - 1;
    }
    return count;
}

void append_runs(std::span<const std::int64_t> values, const StreamHeader& header, Array<std::byte>& out) {
    Integers distinct;
    Integers ends;
    for (std::size_t i = 0, run = 0; i < values.size(); ++i) {
        run += i > 0 && values[i] != values[i - 1];
        distinct[run] = values[i];
        ends[run] = static_cast<std::int64_t>(i + 1);
    }
    append_values({distinct.data(), header.entries}, header, out);
    pack_bits({ends.data(), header.entries}, 0, width_of(values.size()), out);
}

/// Sets out[i] to `base` plus the number at rows[i], of `count` packed numbers.
void read_packed(GroupBytes& bytes, std::size_t offset, std::size_t count, unsigned width, std::int64_t base,
                 Selection rows, std::int64_t* out) {
    const auto pick_each = [&](auto find) {
        for (const RowIndex row : rows) {
            const PackedPlace place(row, width);
            *out++ = static_cast<std::int64_t>(static_cast<std::uint64_t>(base) + place.read(find(place)));
        }
    };
    if (width == 0) return static_cast<void>(std::fill_n(out, rows.size(), base));
    if (rows.size() <= kMostReadAlone)
        return pick_each([&](PackedPlace place) { return bytes.view(offset + place.offset, place.bytes()); });

    const std::byte* packed = bytes.view(offset, packed_bytes(count, width));
    if (is_every_row(rows, count)) return unpack_bits(packed, base, width, {out, count});
    if (rows.size() * kSparseShare < count)
        return pick_each([&](PackedPlace place) { return packed + place.offset; });
    Integers all;
    unpack_bits(packed, base, width, {all.data(), count});
    for (const RowIndex row : rows) *out++ = all[row];
}

}  // namespace

StreamHeader append_integers(std::span<const std::int64_t> values, Array<std::byte>& out) {
    std::int64_t least = values[0];
    std::int64_t greatest = least;
    std::size_t runs = 1;
    for (std::int64_t previous = least; const std::int64_t value : values) {
        least = std::min(least, value);
        greatest = std::max(greatest, value);
        runs += value != std::exchange(previous, value);
    }
    StreamHeader header{{least, greatest}};
    const std::uint64_t span = distance_up(least, greatest);
    if (width_of(span) >= kNarrowestTried) header.step = common_factor(values, least);
    header.width = static_cast<std::uint8_t>(width_of(span / header.step));
    const std::size_t packed_bits = values.size() * header.width;

    if (runs * (header.width + width_of(values.size())) * kLeastGainOfRuns <= packed_bits) {
        header.encoding = Encoding::kRuns;
        header.entries = static_cast<std::uint16_t>(runs);
        append_runs(values, header, out);
        return header;
    }
    Integers distinct;
    Integers codes;
    const std::size_t entries =
        header.width >= kNarrowestTried ? find_dictionary(values, distinct, codes) : 0;
    if (entries > 0 &&
        (entries * header.width + values.size() * width_of(entries - 1)) * kLeastGainOfDictionary <=
            packed_bits) {
        header.encoding = Encoding::kDictionary;
        header.entries = static_cast<std::uint16_t>(entries);
        append_values({distinct.data(), entries}, header, out);
        pack_bits({codes.data(), values.size()}, 0, width_of(entries - 1), out);
        return header;
    }
    if (span == 0) header.encoding = Encoding::kConstant;
    append_values(values, header, out);
    return header;
}

IntegerStream::IntegerStream(GroupBytes& bytes, std::size_t offset, std::size_t count)
    : bytes_(bytes),
      count_(count),
      header_(bytes.get<StreamHeader>(offset)),
      values_offset_(offset + sizeof(StreamHeader)),
      value_count_(header_.entries > 0 ? header_.entries : count),
      second_offset_(values_offset_ + packed_bytes(value_count_, header_.width)) {
    const bool has_entries = header_.encoding == Encoding::kRuns || header_.encoding == Encoding::kDictionary;
    require_sound_group(header_.width <= kWordBits && value_count_ <= count &&
                        has_entries == (header_.entries > 0));
    if (header_.encoding == Encoding::kRuns) second_bytes_ = packed_bytes(value_count_, width_of(count));
    if (header_.encoding == Encoding::kDictionary)
        second_bytes_ = packed_bytes(count, width_of(value_count_ - 1));
}

void IntegerStream::read(Selection rows, std::int64_t* out) const {
    if (header_.encoding == Encoding::kRuns) return read_runs(rows, out);
    if (header_.encoding == Encoding::kDictionary) return read_through_dictionary(rows, out);
    read_values(rows, out);
}

void IntegerStream::read_values(Selection positions, std::int64_t* out) const {
    const std::int64_t least = header_.range.least;
    const std::uint64_t step = header_.step;
    read_packed(bytes_, values_offset_, value_count_, header_.width, step == 1 ? least : 0, positions, out);
    if (step == 1) return;
    for (std::int64_t& value : std::span(out, positions.size()))
        value = static_cast<std::int64_t>(static_cast<std::uint64_t>(least) +
                                          static_cast<std::uint64_t>(value) * step);
}

void IntegerStream::read_through_dictionary(Selection rows, std::int64_t* out) const {
    Integers distinct;
    read_values(all_rows(value_count_), distinct.data());
    read_packed(bytes_, second_offset_, count_, width_of(value_count_ - 1), 0, rows, out);
    for (const std::size_t last = value_count_ - 1; std::int64_t & value : std::span(out, rows.size()))
        value = distinct[std::min(static_cast<std::size_t>(value), last)];
}

void IntegerStream::read_runs(Selection rows, std::int64_t* out) const {
    Integers values;
    Integers ends;
    read_values(all_rows(value_count_), values.data());
    read_packed(bytes_, second_offset_, value_count_, width_of(count_), 0, all_rows(value_count_),
                ends.data());
    const std::span run_ends(ends.data(), value_count_);
    require_sound_group(std::ranges::is_sorted(run_ends) && std::cmp_equal(run_ends.back(), count_));

    if (rows.size() <= kMostReadAlone) {
        for (const RowIndex row : rows)
            *out++ =
                values[static_cast<std::size_t>(std::ranges::upper_bound(run_ends, row) - run_ends.begin())];
        return;
    }
    Integers all;
    std::int64_t* const spread = is_every_row(rows, count_) ? out : all.data();
    for (std::size_t run = 0; run < value_count_; ++run)
        std::fill(spread + (run == 0 ? 0 : ends[run - 1]), spread + ends[run], values[run]);
    if (spread == out) return;
    for (const RowIndex row : rows) *out++ = all[row];
}

Selection IntegerStream::keep_within(IntegerRange wanted, Selection rows, RowIndex* out) const {
    const auto [least, greatest] = header_.range;
    if (wanted.least > std::min(greatest, wanted.greatest) || wanted.greatest < least) return {};
    // Bounds that take in nearly all of the range would drop too few rows to be worth the pass.
    const std::uint64_t whole = distance_up(least, greatest);
    if (distance_up(std::max(wanted.least, least), std::min(wanted.greatest, greatest)) >= whole - whole / 16)
        return rows;

    const std::uint64_t span = distance_up(wanted.least, wanted.greatest);
    Integers values;
    RowIndex* kept = out;
    const auto keep_if_within = [&](RowIndex row, std::int64_t value) {
        *kept = row;
        kept += distance_up(wanted.least, value) <= span;
    };
    if (rows.size() * kSparseShare < count_) {
        read(rows, values.data());
        for (std::size_t i = 0; i < rows.size(); ++i) keep_if_within(rows[i], values[i]);
    } else {
        read(all_rows(count_), values.data());
#pragma GCC unroll 4
        for (std::size_t i = 0; i < rows.size(); ++i) keep_if_within(rows[i], values[rows[i]]);
    }
    return {out, kept};
}

}  // namespace sortie::engine
