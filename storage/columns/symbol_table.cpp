#include "storage/columns/symbol_table.hpp"

namespace sortie::engine {
namespace {

constexpr int kTrainingRounds = 5;  // a symbol can double in length each round
constexpr std::uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
constexpr std::uint32_t kNoSymbol = 0xFFFF;  // as a match: longer than any text that is left

std::uint64_t first_bytes(std::uint64_t bytes, std::size_t count) {
    return bytes & ~std::uint64_t{0} >> ((64 - 8 * count) % 64);
}

std::size_t slot_among(int bits, std::uint64_t key) { return key * kOddMultiplier >> (64 - bits); }

/// Counts how often strings of up to 8 bytes occur. When it is half full it takes no new ones.
class Candidates {
public:
    struct Candidate {
        std::uint64_t bytes = 0;
        std::uint32_t length = 0;
        std::uint32_t count = 0;

        /// A lone byte also spares an escape, and keeps longer symbols from crowding it out.
        std::uint32_t gain() const { return count * (length == 1 ? 4 : length); }
    };

    explicit Candidates(Context& context) : slots_(context) {}

    void clear() {
        slots_.assign(std::size_t{1} << kBits, {});
        used_ = 0;
    }

    void count(std::uint64_t bytes, std::uint32_t length) {
        std::size_t slot = slot_among(kBits, bytes + length);
        while (slots_[slot].count != 0 && (slots_[slot].bytes != bytes || slots_[slot].length != length))
            slot = (slot + 1) % (std::size_t{1} << kBits);
        if (slots_[slot].count == 0 && length > 1 && used_++ >= slots_.size() / 2) return;
        slots_[slot] = {bytes, length, slots_[slot].count + 1};
    }

    /// More than a table has room for, the best first. It ends the counting.
    std::span<const Candidate> best() {
        const auto is_rare = [](Candidate candidate) {
            return candidate.count < (candidate.length == 1 ? 1U : 2U);
        };
        const std::span found(slots_.begin(), std::remove_if(slots_.begin(), slots_.end(), is_rare));
        const std::span chosen = found.first(std::min<std::size_t>(found.size(), 2 * SymbolTable::kEscape));
        const auto is_better = [](Candidate a, Candidate b) { return a.gain() > b.gain(); };
        std::nth_element(found.begin(), chosen.end(), found.end(), is_better);
        std::sort(chosen.begin(), chosen.end(), is_better);
        return chosen;
    }

private:
    static constexpr int kBits = 13;

    Array<Candidate> slots_;
    std::size_t used_ = 0;
};

}  // namespace

void SymbolCompressor::clear() {
    table_ = {};
    count_ = 0;
    longer_.fill({0, 0, kNoSymbol});
    pairs_.fill(kNoSymbol);
    singles_.fill(1 << 8 | SymbolTable::kEscape);
}

bool SymbolCompressor::add(std::uint64_t bytes, std::size_t length) {
    const auto match = static_cast<std::uint16_t>(length << 8 | count_);
    if (length == 1) {
        singles_[bytes] = match;
    } else if (length == 2) {
        std::uint32_t& pair = pairs_[slot_among(kSlotBits, bytes)];
        if (pair != kNoSymbol) return false;
        pair = static_cast<std::uint32_t>(bytes << 16 | match);
    } else {
        Longer& longer = longer_[slot_among(kSlotBits, first_bytes(bytes, 3))];
        if (longer.match != kNoSymbol) return false;
        longer = {bytes, static_cast<std::uint32_t>(64 - 8 * length), match};
    }
    table_.symbols[count_] = bytes;
    table_.lengths[count_++] = static_cast<std::uint8_t>(length - 1);
    return true;
}

void SymbolCompressor::adopt(const SymbolTable& table) {
    clear();
    for (std::size_t code = 0; code < SymbolTable::kEscape; ++code) {
        const std::size_t length = table.lengths[code] % SymbolTable::kLongest + 1;
        count_ = code;
        add(first_bytes(table.symbols[code], length), length);
    }
    table_ = table;
}

/// Which of the three it will be has no pattern, so all are looked up, and the choice is made with no branch.
[[gnu::always_inline]] inline SymbolCompressor::Match SymbolCompressor::longest_match(
    std::uint64_t ahead, std::size_t left) const {
    const Longer& longer = longer_[slot_among(kSlotBits, first_bytes(ahead, 3))];
    // Unless the bytes are the same, what is left of their difference makes a match too long.
    const std::uint64_t as_pair = pairs_[slot_among(kSlotBits, first_bytes(ahead, 2))] ^ first_bytes(ahead, 2)
                                                                                             << 16;
    const std::uint64_t as_longer =
        longer.match | std::uint64_t{(longer.bytes ^ ahead) << longer.spare_bits != 0} << 16;
    const std::uint64_t too_long = (std::min(left, SymbolTable::kLongest) + 1) << 8;
    const auto if_fits = [too_long](std::uint64_t match) { return match & -std::uint64_t{match < too_long}; };
    return static_cast<Match>(
        std::max(std::max<std::uint64_t>(singles_[ahead & 0xFF], if_fits(as_pair)), if_fits(as_longer)));
}

// Each round compresses the sample with the last round's table. The symbols that it used, and each two that
// stood side by side, compete for the next.
void SymbolCompressor::train(const JoinedTexts& sample) {
    clear();
    Candidates candidates(sample.context());
    const std::span<const std::uint32_t> bounds = sample.bounds();
    for (int round = kTrainingRounds; round-- > 0;) {
        candidates.clear();
        // The first rounds need only find what is most common.
        for (std::size_t text = 0; text + 1 < bounds.size(); text += round < 2 ? 1 : 3) {
            Candidates::Candidate previous;
            for (std::size_t at = bounds[text]; at < bounds[text + 1]; at += previous.length) {
                const auto ahead = load<std::uint64_t>(sample.bytes().data() + at);
                const std::uint32_t length = longest_match(ahead, bounds[text + 1] - at) >> 8;
                const std::uint64_t bytes = first_bytes(ahead, length);
                candidates.count(bytes, length);
                if (length > 1) candidates.count(first_bytes(bytes, 1), 1);
                if (round > 0 && previous.length > 0 && previous.length < SymbolTable::kLongest) {
                    candidates.count(
                        previous.bytes | bytes << 8 * previous.length,
                        std::min<std::uint32_t>(previous.length + length, SymbolTable::kLongest));
                }
                previous = {bytes, length};
            }
        }
        clear();
        for (const Candidates::Candidate& candidate : candidates.best()) {
            if (add(candidate.bytes, candidate.length) && count_ == SymbolTable::kEscape) break;
        }
    }
}

// A step cannot begin until the last has found its length. So the texts are shared among four streams, whose
// steps the processor overlaps, and their codes are moved together afterwards.
void SymbolCompressor::compress(const JoinedTexts& texts, Array<std::byte>& codes,
                                std::uint32_t* ends) const {
    struct Stream {
        std::size_t text;
        std::size_t at;
        std::size_t written;
    };
    const std::byte* const plain = texts.bytes().data();
    const std::uint32_t* const bounds = texts.bounds().data();
    codes.resize(2 * texts.bytes().size());
    std::byte* const out = codes.data();
    const auto step = [&](Stream & stream) __attribute__((always_inline)) {
        const auto ahead = load<std::uint64_t>(plain + stream.at);
        const std::size_t end = bounds[stream.text + 1];
        const Match match = longest_match(ahead, end - stream.at);
        store(out + stream.written, static_cast<std::uint16_t>(ahead << 8 | (match & 0xFF)));
        stream.written += 1 + ((match & 0xFF) == SymbolTable::kEscape);
        stream.at += match >> 8;
        ends[stream.text] = static_cast<std::uint32_t>(stream.written);
        stream.text += stream.at == end;
    };

    constexpr std::size_t kStreams = 4;
    std::array<std::size_t, kStreams + 1> firsts{};
    for (std::size_t i = 0; i <= kStreams; ++i) firsts[i] = (texts.bounds().size() - 1) * i / kStreams;
    const auto start = [&](std::size_t i) {
        return Stream{firsts[i], bounds[firsts[i]], 2 * std::size_t{bounds[firsts[i]]}};
    };
    Stream a = start(0), b = start(1), c = start(2), d = start(3);
    while (a.text < firsts[1] && b.text < firsts[2] && c.text < firsts[3] && d.text < firsts[4]) {
        step(a);
        step(b);
        step(c);
        step(d);
    }

    std::size_t size = 0;
    for (std::size_t i = 0; Stream stream : {a, b, c, d}) {
        while (stream.text < firsts[i + 1]) step(stream);
        const std::size_t begin = start(i).written;
        std::memmove(out + size, out + begin, stream.written - begin);
        for (std::size_t text = firsts[i]; text < firsts[i + 1]; ++text)
            ends[text] -= static_cast<std::uint32_t>(begin - size);
        size += stream.written - begin;
        ++i;
    }
    codes.resize(size);
}

}  // namespace sortie::engine
