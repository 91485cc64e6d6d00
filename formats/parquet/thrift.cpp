#include "formats/parquet/thrift.hpp"

namespace sortie::engine::parquet {
namespace {

/// Types, short sizes and steps between fields take half a byte.
constexpr unsigned kLargestNibble = 15;

/// A field holds a boolean in its type, but an element needs a byte.
ThriftType element_type(unsigned nibble) {
    const auto type = static_cast<ThriftType>(nibble & kLargestNibble);
    require_intact(type != ThriftType::kNone, "a list in the metadata has no type");
    return type <= ThriftType::kFalse ? ThriftType::kByte : type;
}

}  // namespace

void ThriftReader::expect(ThriftType type) {
    require_intact(std::exchange(pending_, ThriftType::kNone) == type,
                   "a field of the metadata has the wrong type");
}

void ThriftReader::enter(ThriftType type) {
    expect(type);
    require_intact(++depth_ <= kMaxThriftDepth, "the metadata is nested too deeply");
}

bool ThriftReader::boolean() {
    const bool value = pending_ == ThriftType::kTrue;
    expect(value ? ThriftType::kTrue : ThriftType::kFalse);
    return value;
}

std::int64_t ThriftReader::integer() {
    const ThriftType type = std::clamp(pending_, ThriftType::kByte, ThriftType::kInt64);
    expect(type);
    return type == ThriftType::kByte ? bytes_.fixed<std::int8_t>() : bytes_.signed_varint();
}

std::uint64_t ThriftReader::count() {
    const std::int64_t value = integer();
    require_intact(value >= 0, "a size in the metadata is negative");
    return static_cast<std::uint64_t>(value);
}

std::int32_t ThriftReader::int32() {
    const std::int64_t value = integer();
    require_intact(std::in_range<std::int32_t>(value), "a number in the metadata is too large");
    return static_cast<std::int32_t>(value);
}

std::string_view ThriftReader::binary() {
    expect(ThriftType::kBinary);
    return bytes_.take(bytes_.varint());
}

bool ThriftReader::next_field(int& number) {
    const unsigned header = bytes_.fixed<std::uint8_t>();
    pending_ = static_cast<ThriftType>(header & kLargestNibble);
    if (pending_ == ThriftType::kNone) return false;
    const unsigned step = header >> 4;
    number = static_cast<std::int16_t>(step == 0 ? bytes_.signed_varint() : std::int64_t{number} + step);
    return true;
}

std::pair<ThriftType, std::size_t> ThriftReader::enter_list() {
    enter(pending_ == ThriftType::kSet ? ThriftType::kSet : ThriftType::kList);
    const unsigned header = bytes_.fixed<std::uint8_t>();
    const std::size_t size = header >> 4 == kLargestNibble ? bytes_.varint() : header >> 4;
    return {size == 0 ? ThriftType::kNone : element_type(header), size};
}

void ThriftReader::skip() {
    using enum ThriftType;
    switch (pending_) {
        case kNone:
        case kTrue:
        case kFalse: break;
        case kByte:
        case kInt16:
        case kInt32:
        case kInt64: integer(); break;
        case kDouble:
        case kUuid: bytes_.take(pending_ == kDouble ? 8 : 16); break;
        case kBinary: binary(); break;
        case kList:
        case kSet: for_each_element([](std::size_t) {}); break;
        case kMap: skip_map(); break;
        case kStruct: for_each_field([](int) {}); break;
        default: fail_damaged("a field of the metadata has an unknown type");
    }
    pending_ = kNone;
}

void ThriftReader::skip_map() {
    enter(ThriftType::kMap);
    const std::uint64_t size = bytes_.varint();
    const unsigned types = size == 0 ? 0 : bytes_.fixed<std::uint8_t>();
    for (std::uint64_t i = 0; i < size; ++i) {
        for (const unsigned type : {types >> 4, types}) {
            pending_ = element_type(type);
            skip();
        }
    }
    --depth_;
}

void ThriftWriter::announce(int field, ThriftType type) {
    if (field == kElement) return;
    const int step = field - std::exchange(last_fields_.back(), field);
    const bool is_near = step <= int{kLargestNibble};
    out_.push_back(static_cast<char>((is_near ? step << 4 : 0) | static_cast<int>(type)));
    if (!is_near) out_.append_varint(zigzag(field));
}

void ThriftWriter::byte(int field, int value) {
    announce(field, ThriftType::kByte);
    out_.push_back(static_cast<char>(value));
}

void ThriftWriter::integer(int field, ThriftType type, std::int64_t value) {
    announce(field, type);
    out_.append_varint(zigzag(value));
}

void ThriftWriter::binary(int field, std::string_view value) {
    announce(field, ThriftType::kBinary);
    out_.append_varint(value.size());
    out_.append(value);
}

void ThriftWriter::list(int field, ThriftType element, std::size_t size) {
    announce(field, ThriftType::kList);
    out_.push_back(
        static_cast<char>(std::min<std::size_t>(size, kLargestNibble) << 4 | static_cast<unsigned>(element)));
    if (size >= kLargestNibble) out_.append_varint(size);
}

void ThriftWriter::begin(int field) {
    announce(field, ThriftType::kStruct);
    last_fields_.push_back(0);
}

void ThriftWriter::end() {
    out_.push_back(0);
    last_fields_.pop_back();
}

void ThriftWriter::empty_struct(int field) {
    begin(field);
    end();
}

}  // namespace sortie::engine::parquet
