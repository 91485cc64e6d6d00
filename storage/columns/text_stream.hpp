// Up to a batch of texts, or of any other values of varying length.
//
//   | header | with a dictionary, a code for each row | where each text ends | the texts |
//
// The texts are plain, or else the codes of their symbols.
#pragma once

#include "memory/generation_context.hpp"
#include "storage/columns/integer_stream.hpp"
#include "storage/columns/symbol_table.hpp"

namespace sortie::engine {

struct TextHeader {
    /// Of all the texts, when they are read.
    std::uint32_t plain_bytes = 0;
    /// Of the dictionary; 0 if there is none.
    std::uint16_t entries = 0;
    std::uint16_t uses_symbols = 0;
};

struct AppendedTexts {
    Encodings encodings;
    /// Their first bytes, as many as a KeyPrefix holds.
    std::string_view least;
    std::string_view greatest;
};

/// `symbols` may be null.
AppendedTexts append_texts(std::span<const std::string_view> texts, const SymbolCompressor* symbols,
                           Array<std::byte>& out);

class TextStream {
public:
    TextStream(GroupBytes& bytes, std::size_t offset, std::size_t count);

    /// Then read() needs the column's.
    bool uses_symbols() const { return header_.uses_symbols != 0; }
    /// Sets all of `out`, whose NULLs are set already, to the texts at `rows`. Their bytes go to `arena`.
    void read(Selection rows, const SymbolTable* symbols, GenerationContext& arena, Vector& out) const;

private:
    void read_stored(Selection positions, const SymbolTable* symbols, GenerationContext& arena,
                     std::string_view* out) const;

    GroupBytes& bytes_;
    TextHeader header_;
    std::optional<IntegerStream> codes_;
    std::size_t stored_count_;
    IntegerStream ends_;
};

}  // namespace sortie::engine
