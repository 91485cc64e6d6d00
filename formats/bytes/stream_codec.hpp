// What compression.cpp needs of each library.
#pragma once

#include "formats/bytes/compression.hpp"

namespace sortie::engine {

class Expander {
public:
    virtual ~Expander() = default;
    /// Takes what it can from the front of `input`, and returns how much it has put into `out`.
    virtual std::size_t expand(std::string_view& input, std::span<char> out) = 0;
    /// Whether the file may end here.
    virtual bool is_between_parts() const = 0;
};

std::unique_ptr<Expander> make_gzip_expander(Context& context);
std::unique_ptr<Expander> make_zstd_expander(Context& context);
std::unique_ptr<Compressor> make_gzip_compressor(Context& context);
std::unique_ptr<Compressor> make_zstd_compressor(Context& context);

}  // namespace sortie::engine
