// Compresses texts so that each can be read alone.
//
// A table has up to 255 *symbols*, each of 1 to 8 bytes. A text becomes a byte for each symbol that it is
// made of; a byte that no symbol covers follows an escape. Reading is a table lookup and an 8-byte store for
// each code. After Boncz, Neumann and Leis, "FSST: Fast Random Access String Compression" (2020).
#pragma once

#include <array>

#include "storage/columns/group_format.hpp"
#include "types/short_copy.hpp"

namespace sortie::engine {

/// As it lies in the file.
struct SymbolTable {
    static constexpr std::uint8_t kEscape = 255;
    static constexpr std::size_t kLongest = sizeof(std::uint64_t);

    std::array<std::uint64_t, 256> symbols;
    /// Each less 1.
    std::array<std::uint8_t, 256> lengths;

    /// Writes the text that the codes stand for, and returns its end. It may spoil the kLongest bytes after
    /// that. It calls note(count, end) with the end of what so many of the codes stand for. Throws XX001 if
    /// the text passes `limit`.
    template <class Note>
    char* expand(ConstBytes codes, char* out, const char* limit, Note note) const {
        constexpr std::size_t kAtOnce = sizeof(std::uint64_t);
        for (std::size_t at = 0; at < codes.size();) {
            // Eight codes with room for the longest symbols, and no escape among them, need no tests.
            while (at + kAtOnce <= codes.size() && limit - out >= std::ptrdiff_t{kAtOnce * kLongest} &&
                   !has_escape(load<std::uint64_t>(&codes[at]))) {
#pragma GCC unroll 8
                for (std::size_t i = 0; i < kAtOnce; ++i) {
                    out = put(std::to_integer<std::size_t>(codes[at + i]), out);
                    note(at + i + 1, out);
                }
                if ((at += kAtOnce) == codes.size()) return out;
            }
            const auto code = std::to_integer<std::size_t>(codes[at++]);
            if (code == kEscape && at < codes.size()) [[unlikely]] {
                note(at, out);
                *out++ = static_cast<char>(codes[at++]);
            } else {
                out = put(code, out);
            }
            require_sound_group(out <= limit);
            note(at, out);
        }
        return out;
    }

private:
    /// Only a byte of all ones carries into its top bit and has that bit already.
    static bool has_escape(std::uint64_t codes) {
        constexpr std::uint64_t kLowBits = 0x0101010101010101;
        return (((codes & kLowBits * 0x7F) + kLowBits) & codes & kLowBits * 0x80) != 0;
    }
    char* put(std::size_t code, char* out) const {
        std::memcpy(out, &symbols[code], kLongest);
        return out + lengths[code] % kLongest + 1;
    }
};

/// Texts back to back, with room after the last so that 8 bytes can be loaded from anywhere. Empty ones are
/// left out.
class JoinedTexts {
public:
    explicit JoinedTexts(Context& context) : bytes_(context), bounds_(context) { bounds_.push_back(0); }

    void reserve(std::size_t texts, std::size_t bytes) {
        bounds_.reserve(texts + 1);
        bytes_.reserve(bytes + SymbolTable::kLongest);
    }
    void add(std::string_view text) {
        if (text.empty()) return;
        const std::size_t start = bounds_.back();
        bytes_.resize(start + text.size() + SymbolTable::kLongest);
        copy_short(&bytes_[start], text.data(), text.size());
        store(&bytes_[start + text.size()], std::uint64_t{0});
        bounds_.push_back(static_cast<std::uint32_t>(start + text.size()));
    }

    ConstBytes bytes() const { return {bytes_.data(), bounds_.back()}; }
    /// Where each text starts, and then where the last ends.
    std::span<const std::uint32_t> bounds() const { return bounds_.span(); }
    Context& context() const { return bytes_.context(); }

private:
    Array<std::byte> bytes_;
    Array<std::uint32_t> bounds_;
};

class SymbolCompressor {
public:
    /// Chooses symbols that suit these texts.
    void train(const JoinedTexts& sample);
    void adopt(const SymbolTable& table);

    const SymbolTable& table() const { return table_; }
    /// Makes `codes` those of all the texts, and sets `ends` to where each text's end.
    void compress(const JoinedTexts& texts, Array<std::byte>& codes, std::uint32_t* ends) const;

private:
    /// A symbol's length times 256, plus its code.
    using Match = std::uint32_t;
    struct Longer {
        std::uint64_t bytes;
        /// How many of 64 bits it does not have.
        std::uint32_t spare_bits;
        Match match;
    };
    static constexpr int kSlotBits = 10;

    void clear();
    /// False if its slot is taken.
    bool add(std::uint64_t bytes, std::size_t length);
    /// `ahead` has the text's next bytes, of which `left` are real.
    Match longest_match(std::uint64_t ahead, std::size_t left) const;

    SymbolTable table_;
    std::size_t count_;
    /// Symbols of three bytes or more, by a hash of the first three. No two share a slot, so a search is one
    /// step.
    std::array<Longer, 1 << kSlotBits> longer_;
    /// Those of two, each above its match.
    std::array<std::uint32_t, 1 << kSlotBits> pairs_;
    std::array<std::uint16_t, 256> singles_;
};

}  // namespace sortie::engine
