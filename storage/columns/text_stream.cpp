#include "storage/columns/text_stream.hpp"

#include <xxhash.h>

#include "types/equality.hpp"
#include "types/short_copy.hpp"

namespace sortie::engine {
namespace {

using Texts = std::array<std::string_view, kBatchRows>;
using Numbers = std::array<std::int64_t, kBatchRows>;

/// Constructing a batch of views would take longer than filling a few.
template <class T>
union Uninitialized {
    Uninitialized() {}  // NOLINT(modernize-use-equals-default): that would construct the member
    T value;
};

std::uint64_t quick_hash(std::string_view text) {
    constexpr std::uint64_t kSpreader = 0x9e3779b97f4a7c15;
    if (text.size() > ShortText::kLongest) return XXH3_64bits(text.data(), text.size());
    const ShortText words(text);
    return (std::rotl(words.first * kSpreader, 32) + words.second + text.size()) * kSpreader;
}

/// Returns how many distinct texts there are, or 0 if fewer than half the rows repeat one.
std::size_t find_distinct(std::span<const std::string_view> texts, Texts& distinct, Numbers& codes) {
    constexpr int kSlotBits = 11;
    // So few repeats among the first rows are enough to give up.
    constexpr std::size_t kTrialRows = 128;
    constexpr std::size_t kFewestTrialRepeats = 4;
    std::array<std::uint16_t, 1 << kSlotBits> slots{};  // a code plus 1
    std::size_t count = 0;
    for (std::size_t i = 0; i < texts.size(); ++i) {
        if (i == kTrialRows && count + kFewestTrialRepeats > i) return 0;
        std::size_t slot = quick_hash(texts[i]) >> (64 - kSlotBits);
        while (slots[slot] != 0 && !are_equal(TypeId::kBytea, distinct[slots[slot] - 1U], texts[i]))
            slot = (slot + 1) % slots.size();
        if (slots[slot] == 0) {
            if (count == texts.size() / 2) return 0;
            distinct[count] = texts[i];
            slots[slot] = static_cast<std::uint16_t>(++count);
        }
        codes[i] = slots[slot] - 1;
    }
    return count;
}

bool are_consecutive(Selection positions) {
    if (positions[0] + positions.size() > kBatchRows) return false;
    const RowIndex* consecutive = all_rows(kBatchRows).data() + positions[0];
    return positions.data() == consecutive ||
           std::memcmp(positions.data(), consecutive, positions.size_bytes()) == 0;
}

/// The texts lie back to back in `codes`, which start at `origin` of what their `ends` count. One
/// loop over many texts' codes spares the branch at the end of each, which no processor can predict.
void expand_all(const SymbolTable& symbols, const std::byte* codes, std::size_t origin,
                std::span<const std::int64_t> ends, char* next, const char* limit, std::string_view* out) {
    constexpr std::size_t kCodesAtOnce = 2048;
    std::array<char*, kCodesAtOnce + 1> places;
    for (std::size_t first = 0, begin = origin; first < ends.size();) {
        const auto count = static_cast<std::size_t>(
                               std::upper_bound(ends.begin() + static_cast<std::ptrdiff_t>(first), ends.end(),
                                                static_cast<std::int64_t>(begin + kCodesAtOnce)) -
                               ends.begin()) -
                           first;
        const auto end = static_cast<std::size_t>(ends[first + std::max<std::size_t>(count, 1) - 1]);
        const ConstBytes some(codes + (begin - origin), end - begin);
        if (count == 0) {
            char* const start =
                std::exchange(next, symbols.expand(some, next, limit, [](std::size_t, char*) {}));
            out[first++] = {start, next};
        } else {
            places[0] = next;
            symbols.expand(some, next, limit, [&](std::size_t done, char* place) { places[done] = place; });
            for (const std::size_t last = first + count; first < last; ++first) {
                char* const start =
                    std::exchange(next, places[static_cast<std::size_t>(ends[first]) - begin]);
                out[first] = {start, next};
            }
        }
        begin = end;
    }
}

std::optional<IntegerStream> codes_at(GroupBytes& bytes, std::size_t offset, std::size_t count,
                                      TextHeader header) {
    require_sound_group(header.entries <= count && header.plain_bytes <= kMostVectorBytes);
    if (header.entries == 0) return {};
    return IntegerStream(bytes, offset, count);
}

}  // namespace

AppendedTexts append_texts(std::span<const std::string_view> texts, const SymbolCompressor* symbols,
                           Array<std::byte>& out) {
    const std::size_t rows = texts.size();
    Texts distinct;
    Numbers codes;
    TextHeader header{.entries = static_cast<std::uint16_t>(find_distinct(texts, distinct, codes))};
    if (header.entries > 0) texts = {distinct.data(), header.entries};

    const auto start_of = [](std::string_view text) { return text.substr(0, sizeof(KeyPrefix)); };
    AppendedTexts appended{0, start_of(texts[0]), start_of(texts[0])};
    for (const std::string_view text : texts) {
        header.plain_bytes += static_cast<std::uint32_t>(text.size());
        const int order = compare(start_of(text), appended.least);
        if (order < 0) appended.least = start_of(text);
        if (order > 0 && compare(start_of(text), appended.greatest) > 0) appended.greatest = start_of(text);
    }
    JoinedTexts joined(out.context());
    joined.reserve(texts.size(), header.plain_bytes);
    for (const std::string_view text : texts) joined.add(text);

    // Symbols are slower to read, so they must save an eighth, and more than a small dictionary could.
    constexpr std::size_t kFewestBytesCompressed = 256;
    Array<std::byte> compressed(out.context());
    std::array<std::uint32_t, kBatchRows> compressed_ends;
    if (symbols != nullptr && header.plain_bytes >= kFewestBytesCompressed) {
        symbols->compress(joined, compressed, compressed_ends.data());
        header.uses_symbols = compressed.size() <= header.plain_bytes - header.plain_bytes / 8;
    }
    const std::uint32_t* next_end =
        header.uses_symbols != 0 ? compressed_ends.data() : joined.bounds().data() + 1;
    Numbers ends;
    for (std::size_t i = 0, end = 0; i < texts.size(); ++i) {
        if (!texts[i].empty()) end = *next_end++;
        ends[i] = static_cast<std::int64_t>(end);
    }

    append_plain(out, header);
    if (header.entries > 0) {
        const Encoding of_codes = append_integers({codes.data(), rows}, out).encoding;
        appended.encodings = bit_of(of_codes == Encoding::kPacked ? Encoding::kDictionary : of_codes);
    }
    if (header.uses_symbols != 0) appended.encodings |= bit_of(Encoding::kSymbols);
    if (appended.encodings == 0) appended.encodings = bit_of(Encoding::kPlain);
    append_integers({ends.data(), texts.size()}, out);
    out.append(header.uses_symbols != 0 ? compressed.span() : joined.bytes());
    return appended;
}

TextStream::TextStream(GroupBytes& bytes, std::size_t offset, std::size_t count)
    : bytes_(bytes),
      header_(bytes.get<TextHeader>(offset)),
      codes_(codes_at(bytes, offset + sizeof(TextHeader), count, header_)),
      stored_count_(codes_ ? header_.entries : count),
      ends_(bytes, codes_ ? codes_->end() : offset + sizeof(TextHeader), stored_count_) {}

void TextStream::read(Selection rows, const SymbolTable* symbols, GenerationContext& arena,
                      Vector& out) const {
    auto* texts = out.data<std::string_view>();
    if (!codes_) return read_stored(rows, symbols, arena, texts);

    const std::size_t entries = stored_count_;
    std::int64_t* codes = out.make_coded(entries + out.may_have_nulls());
    codes_->read(rows, codes);
    const auto entry_of = [&](std::size_t i) {
        return std::min(static_cast<std::size_t>(codes[i]), entries - 1);
    };
    constexpr std::size_t kEntriesPerLoneRead =
        6;  // reading one entry alone takes as long as so many together
    if (rows.size() * kEntriesPerLoneRead <= entries) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const auto entry = static_cast<RowIndex>(entry_of(i));
            read_stored({&entry, 1}, symbols, arena, &texts[i]);
            codes[i] = entry;
        }
    } else {
        Uninitialized<Texts> dictionary;
        read_stored(all_rows(entries), symbols, arena, dictionary.value.data());
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const std::size_t entry = entry_of(i);
            texts[i] = dictionary.value[entry];
            codes[i] = static_cast<std::int64_t>(entry);
        }
    }
    for (std::size_t i = 0; out.may_have_nulls() && i < rows.size(); ++i) {
        if (out.is_null(i)) codes[i] = static_cast<std::int64_t>(entries);
    }
}

void TextStream::read_stored(Selection positions, const SymbolTable* symbols, GenerationContext& arena,
                             std::string_view* out) const {
    Numbers ends;
    Numbers begins;
    ends_.read(positions, ends.data());
    const bool is_stretch = are_consecutive(positions);
    const Selection loose = is_stretch ? positions.first(1) : positions;
    std::array<RowIndex, kBatchRows> before;
    for (std::size_t i = 0; i < loose.size(); ++i)
        before[i] = static_cast<RowIndex>(loose[i] - (loose[i] > 0));
    ends_.read({before.data(), loose.size()}, begins.data());
    if (const auto first = std::ranges::find(loose, 0); first != loose.end())
        begins[static_cast<std::size_t>(first - loose.begin())] = 0;
    if (is_stretch) std::copy_n(ends.begin(), positions.size() - 1, begins.begin() + 1);

    std::size_t stored_bytes = 0;
    bool is_sound = true;
    for (std::size_t i = 0; i < positions.size(); ++i) {
        const auto end = static_cast<std::size_t>(ends[i]);
        is_sound &= static_cast<std::size_t>(begins[i]) <= end && end <= header_.plain_bytes;
        stored_bytes += end - static_cast<std::size_t>(begins[i]);
    }
    require_sound_group(is_sound && stored_bytes <= header_.plain_bytes);

    const std::size_t room =
        uses_symbols() ? std::min<std::size_t>(stored_bytes * SymbolTable::kLongest, header_.plain_bytes)
                       : stored_bytes;
    std::byte* const block = arena.allocate_bytes(room + SymbolTable::kLongest);
    char* next = reinterpret_cast<char*>(block);
    const char* const limit = next + room;
    const std::size_t body = ends_.end();
    const auto start = static_cast<std::size_t>(begins[0]);
    if (is_stretch && uses_symbols())
        return expand_all(*symbols, bytes_.view(body + start, stored_bytes), start,
                          {ends.data(), positions.size()}, next, limit, out);
    if (is_stretch) bytes_.copy(body + start, {block, stored_bytes});
    for (std::size_t i = 0; i < positions.size(); ++i) {
        const auto size = static_cast<std::size_t>(ends[i] - begins[i]);
        char* end = next + size;
        if (!is_stretch) {
            const std::byte* stored = bytes_.view(body + static_cast<std::size_t>(begins[i]), size);
            if (uses_symbols()) {
                end = symbols->expand({stored, size}, next, limit, [](std::size_t, char*) {});
            } else {
                copy_short(next, stored, size);
            }
        }
        out[i] = {std::exchange(next, end), end};
    }
}

}  // namespace sortie::engine
