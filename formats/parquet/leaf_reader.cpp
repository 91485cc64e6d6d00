#include "formats/parquet/leaf_reader.hpp"

#include <array>
#include <bit>

namespace sortie::engine::parquet {
namespace {

/// Work is done once for each code only if a batch has several rows for it.
constexpr std::size_t kMostCodes = kBatchRows / 4;

constexpr std::size_t kStreamedValueBytes = 256 * kKiB;

bool uses_dictionary(const PageHeader& page) {
    return page.encoding == Encoding::kDictionary || page.encoding == Encoding::kPlainDictionary;
}

/// Whether its values are read from front to back, after levels that tell their size.
bool is_sequential(const PageHeader& page, const SchemaNode& leaf) {
    return (uses_dictionary(page) ||
            (page.encoding == Encoding::kPlain && leaf.element->physical != Physical::kBoolean)) &&
           (leaf.definition == 0 || page.definition_encoding == Encoding::kRuns) &&
           (leaf.repetition == 0 || page.repetition_encoding == Encoding::kRuns);
}

unsigned bits_for_level(std::uint32_t highest) { return static_cast<unsigned>(std::bit_width(highest)); }

/// The oldest files pack levels from the highest bit of each byte. This turns them round where they lie.
void mirror_levels(std::span<char> packed, unsigned width, std::size_t count) {
    const auto mask = [](std::size_t bit) { return 1U << bit % 8; };
    const auto swap_bits = [&](std::size_t a, std::size_t b) {
        const auto is_set = [&](std::size_t bit) {
            return (static_cast<unsigned char>(packed[bit / 8]) & mask(bit)) != 0;
        };
        if (is_set(a) == is_set(b)) return;
        for (const std::size_t bit : {a, b})
            packed[bit / 8] = static_cast<char>(static_cast<unsigned char>(packed[bit / 8]) ^ mask(bit));
    };
    const auto mirror_each = [&](std::size_t numbers, std::size_t bits) {
        for (std::size_t first = 0; first < numbers * bits; first += bits) {
            for (std::size_t i = 0; i < bits / 2; ++i) swap_bits(first + i, first + bits - 1 - i);
        }
    };
    mirror_each(packed.size(), 8);
    mirror_each(count, width);
}

/// Of a page of version 1, which has none where the highest is 0.
RunDecoder take_levels(ByteReader& page, Encoding encoding, std::uint32_t highest, std::size_t count) {
    const unsigned width = bits_for_level(highest);
    if (width == 0) return {};
    if (encoding == Encoding::kRuns) return {page.take_counted(), width};
    require_intact(encoding == Encoding::kBitPacked, "the levels have an unknown encoding");
    const std::string_view packed = page.take((count * width + 7) / 8);
    mirror_levels({const_cast<char*>(packed.data()), packed.size()}, width, count);
    return RunDecoder::of_packed(packed, width);
}

/// Calls `visit` with the values of a vector, in whichever form it holds them.
void with_values(Vector& vector, const auto& visit) {
    if (vector.is_narrow()) return visit(vector.make_narrow(vector.scale()));
    with_form(vector.type().form(), [&]<class T>(T) { visit(vector.data<T>()); });
}

/// Moves the first `present` values to the places that are not NULL. Those that are get `filler`.
template <class T>
void spread_over(std::span<const bool> nulls, std::size_t present, T* values, T filler) {
    for (std::size_t row = nulls.size(); row-- > present;) {
        present -= !nulls[row];
        values[row] = nulls[row] ? filler : values[present];
    }
}

}  // namespace

LeafReader::LeafReader(const SchemaNode& leaf, ReadingSpace& space)
    : leaf_(leaf),
      space_(space),
      pages_(space),
      page_(space.context),
      levels_(space.context),
      values_(*leaf.element, space.context),
      arena_(&space.context),
      dictionary_page_(space.context),
      dictionary_arena_(&space.context),
      dictionary_(*sql_type_of(*leaf.element), space.context) {}

void LeafReader::start(const ChunkMetadata& chunk) {
    if (chunk.is_out_of_reach)
        fail(sqlstate::kFeatureNotSupported, "it is encrypted, or lies in another file");
    require_intact(chunk.physical == leaf_.element->physical, "a chunk has another type than the schema");
    pages_.start(chunk);
    left_in_chunk_ = chunk.entries;
    left_in_page_ = 0;
    dictionary_.reset(0);
}

std::size_t LeafReader::ready() {
    while (left_in_page_ == 0 && left_in_chunk_ > 0) turn_page();
    const std::size_t count = std::min(left_in_page_, kBatchRows);
    if (count == 0) return 0;
    return stream_ ? stream_values(count) : positions_ ? count : values_.limit(count);
}

void LeafReader::stream_levels() {
    levels_.clear();
    std::size_t bytes = 0;
    for (const std::uint32_t highest : {leaf_.repetition, leaf_.definition}) {
        if (highest > 0 && stream_->fill(levels_, bytes + sizeof(std::uint32_t)))
            bytes += sizeof(std::uint32_t) + load_at<std::uint32_t>(&levels_[bytes]);
    }
    stream_->fill(levels_, bytes + 1);
}

std::size_t LeafReader::stream_values(std::size_t count) {
    const auto refill = [&](std::size_t unread) {
        page_.keep_last(unread);
        return stream_->fill(page_, unread + std::max(unread / 2, kStreamedValueBytes));
    };
    if (positions_) {
        if (positions_->unread_bytes() >= RunDecoder::kBytesAhead) return count;
        refill(positions_->unread_bytes());
        positions_->resume(page_.view());
        return count;
    }
    for (bool has_more = true;;) {
        if (const std::size_t whole = values_.count_whole(count); whole > 0) return whole;
        if (!has_more) return count;  // they can only be NULL
        has_more = refill(values_.unread_bytes());
        values_.start(Encoding::kPlain, page_.span());
    }
}

void LeafReader::turn_page() {
    const PageHeader header = pages_.next();
    if (header.kind == PageKind::kDictionary) return read_dictionary(header);
    if (header.kind != PageKind::kData && header.kind != PageKind::kDataV2) return;
    require_intact(header.entries <= left_in_chunk_, "a chunk has more values than it claims");
    if (header.entries > 0) start_data(header);
    left_in_chunk_ -= left_in_page_ = header.entries;
}

void LeafReader::read_dictionary(const PageHeader& header) {
    require_intact(dictionary_.size() == 0, "a chunk has two dictionaries");
    require_intact(header.encoding == Encoding::kPlain || header.encoding == Encoding::kPlainDictionary,
                   "a dictionary has an unknown encoding");
    pages_.read(header, dictionary_page_);
    require_intact(header.entries <= std::max<std::size_t>(dictionary_page_.size(), 2),
                   "a dictionary claims too many values");
    values_.start(Encoding::kPlain, dictionary_page_.span());
    values_.read(header.entries, space_.values);
    dictionary_.reset(header.entries);
    dictionary_arena_.reset();
    convert(*leaf_.element, space_.values, header.entries, dictionary_, dictionary_arena_);
    if (dictionary_.type().form() != Form::kBytes) dictionary_page_.release();
}

void LeafReader::start_data(const PageHeader& header) {
    stream_.reset();
    if (is_sequential(header, leaf_)) stream_ = pages_.stream(header);
    stream_ ? stream_levels() : pages_.read(header, page_);
    ByteReader page((stream_ ? levels_ : page_).view());
    if (header.kind == PageKind::kDataV2) {
        repetitions_ = {page.take(header.repetition_bytes), bits_for_level(leaf_.repetition)};
        definitions_ = {page.take(header.definition_bytes), bits_for_level(leaf_.definition)};
    } else {
        repetitions_ = take_levels(page, header.repetition_encoding, leaf_.repetition, header.entries);
        definitions_ = take_levels(page, header.definition_encoding, leaf_.definition, header.entries);
    }
    if (stream_) {
        page_.clear();
        page_.reserve(page.rest().size() + kSlackBytes);
        page_.append(page.rest());
        page = ByteReader(page_.view());
    }
    if (uses_dictionary(header)) {
        const unsigned width = page.rest().empty() ? 0 : page.fixed<std::uint8_t>();
        positions_.emplace(page.rest(), width);
    } else {
        positions_.reset();
        values_.start(header.encoding, page_.span().last(page.rest().size()));
    }
}

void LeafReader::read(std::size_t count, Vector& out) {
    if (leaf_.definition == 0 || definitions_.skip_repeats(leaf_.definition, count))
        return read_values(count, nullptr, out);
    std::array<std::uint32_t, kBatchRows> definitions;
    definitions_.read({definitions.data(), count});
    read_values(count, definitions.data(), out);
}

void LeafReader::read(std::size_t count, Vector& out, std::uint32_t* definitions,
                      std::uint32_t* repetitions) {
    const auto read_levels = [count](RunDecoder& levels, std::uint32_t highest, std::uint32_t* into) {
        if (highest > 0) return levels.read({into, count});
        std::fill_n(into, count, 0);
    };
    read_levels(definitions_, leaf_.definition, definitions);
    read_levels(repetitions_, leaf_.repetition, repetitions);
    read_values(count, definitions, out);
}

void LeafReader::read_values(std::size_t count, const std::uint32_t* definitions, Vector& out) {
    left_in_page_ -= count;
    out.reset(count);
    const std::uint32_t defined = leaf_.definition;
    const auto present =
        definitions == nullptr
            ? count
            : static_cast<std::size_t>(std::count(definitions, definitions + count, defined));
    if (positions_) {
        look_up(present, out);
    } else {
        arena_.reset();
        values_.read(present, space_.values);
        convert(*leaf_.element, space_.values, present, out, arena_);
    }
    const bool has_codes = positions_ && type().is(TypeId::kText) && dictionary_.size() < kMostCodes;
    if (present < count) {
        const std::span nulls(out.null_flags(), count);
        for (std::size_t i = 0; i < count; ++i) nulls[i] = definitions[i] != defined;
        with_values(out, [&]<class T>(T* values) { spread_over(nulls, present, values, T{}); });
        if (has_codes)
            spread_over(nulls, present, space_.values.numbers.data(),
                        static_cast<std::uint32_t>(dictionary_.size()));
    }
    if (has_codes)
        std::ranges::copy(space_.values.numbers, out.make_coded(dictionary_.size() + (present < count)));
}

void LeafReader::look_up(std::size_t count, Vector& out) {
    space_.values.numbers.resize(out.size());
    const std::span positions = space_.values.numbers.span().first(count);
    positions_->read(positions);
    if (dictionary_.is_narrow()) out.make_narrow(dictionary_.scale());
    with_values(out, [&]<class T>(T* next) {
        const T* values = dictionary_.is_narrow() ? reinterpret_cast<const T*>(dictionary_.coefficients())
                                                  : dictionary_.data<T>();
        for (const std::size_t size = dictionary_.size(); const std::uint32_t position : positions) {
            require_intact(position < size, "a value is not in the dictionary");
            *next++ = values[position];
        }
    });
}

}  // namespace sortie::engine::parquet
