// Functions between bytea and text or integers.

#include "types/ascii.hpp"
#include "types/bytea_text.hpp"
#include "types/failure.hpp"
#include "types/functions/overload.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

template <auto Hex, auto Base64, auto Escape>
void recode(TextBuffer& out, Text data, Text format) {
    if (equal_ignoring_case(format, "hex")) return Hex(out, data);
    if (equal_ignoring_case(format, "base64")) return Base64(out, data);
    if (equal_ignoring_case(format, "escape")) return Escape(out, data);
    fail(sqlstate::kInvalidParameterValue, "unrecognized encoding: \"{}\"", format);
}

Text convert_utf8(Text data, Text encoding) {
    if (!is_among(to_lower(encoding), "utf8 utf-8")) {
        fail(sqlstate::kFeatureNotSupported, "conversion with encoding \"{}\" is not supported", encoding);
    }
    require_utf8(data);
    return data;
}

std::size_t byte_index(Text bytes, Int index) {
    if (index < 0 || index >= std::ssize(bytes)) {
        fail(sqlstate::kArraySubscriptError, "index {} out of valid range, 0..{}", index,
             std::ssize(bytes) - 1);
    }
    return static_cast<std::size_t>(index);
}

}  // namespace

std::span<const Overload> bytea_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload<recode<encode_hex, encode_base64, encode_escape>>("encode", {kBytea, kText}, kText),
        overload<recode<decode_hex, decode_base64, decode_escape>>("decode", {kText, kText}, kBytea),
        overload<convert_utf8>("convert_to", {kText, kText}, kBytea),
        overload<convert_utf8>("convert_from", {kBytea, kText}, kText),
        overload("get_byte", {kBytea, kInteger}, kInteger,
                 [](Text bytes, Int index) {
                     return static_cast<unsigned char>(bytes[byte_index(bytes, index)]);
                 }),
        overload("set_byte", {kBytea, kInteger, kInteger}, kBytea,
                 [](TextBuffer& out, Text bytes, Int index, Int byte) {
                     (out = bytes)[byte_index(bytes, index)] = static_cast<char>(byte);
                 }),
    };
    return kTable;
}

}  // namespace sortie::engine
