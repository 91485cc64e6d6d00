#pragma once

#include "formats/bytes/byte_stream.hpp"

namespace sortie::engine {

/// The same text in UTF-8. `encoding` is "UTF8", which passes through unchecked, "WIN1252", or a name
/// that iconv knows, such as "LATIN1". Reading throws 22021 for bytes that the encoding does not have.
ByteSource decoded_to_utf8(ByteSource source, std::string_view encoding);

}  // namespace sortie::engine
