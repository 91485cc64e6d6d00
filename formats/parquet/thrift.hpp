// Thrift's compact protocol, in which Parquet describes itself. A struct is numbered fields and then a zero.
#pragma once

#include <boost/container/static_vector.hpp>

#include "formats/parquet/byte_buffer.hpp"
#include "formats/parquet/byte_reader.hpp"

namespace sortie::engine::parquet {

enum class ThriftType : std::uint8_t {
    kNone,
    kTrue,
    kFalse,
    kByte,
    kInt16,
    kInt32,
    kInt64,
    kDouble,
    kBinary,
    kList,
    kSet,
    kMap,
    kStruct,
    kUuid,
};

/// Parquet's own structs nest 8 deep.
inline constexpr std::size_t kMaxThriftDepth = 32;

/// Stands before one value, which is a struct at first. One of the calls below reads it.
class ThriftReader {
public:
    explicit ThriftReader(std::string_view bytes) : bytes_(bytes) {}

    std::string_view rest() const { return bytes_.rest(); }

    bool boolean();
    std::int64_t integer();
    /// An integer that may not be negative.
    std::uint64_t count();
    std::int32_t int32();
    std::string_view binary();

    template <class Enum>
    Enum choice() {
        return static_cast<Enum>(int32());
    }

    /// Calls `visit` with the number of each field. One that it does not read is skipped.
    void for_each_field(const auto& visit) {
        enter(ThriftType::kStruct);
        for (int number = 0; next_field(number); skip()) visit(number);
        --depth_;
    }

    /// Calls `visit` with the position of each element. One that it does not read is skipped.
    void for_each_element(const auto& visit) {
        const auto [type, size] = enter_list();
        for (std::size_t i = 0; i < size; ++i, skip()) {
            pending_ = type;
            visit(i);
        }
        --depth_;
    }

private:
    void expect(ThriftType type);
    void enter(ThriftType type);
    std::pair<ThriftType, std::size_t> enter_list();
    bool next_field(int& number);
    void skip();
    void skip_map();

    ByteReader bytes_;
    ThriftType pending_ = ThriftType::kStruct;
    std::size_t depth_ = 0;
};

/// Starts inside a struct, which end() closes. Fields come in the order of their numbers.
class ThriftWriter {
public:
    /// In place of a field's number: the next element of a list.
    static constexpr int kElement = 0;

    explicit ThriftWriter(ByteBuffer& out) : out_(out) {}

    void boolean(int field, bool value) { announce(field, value ? ThriftType::kTrue : ThriftType::kFalse); }
    void byte(int field, int value);
    void int32(int field, auto value) {
        integer(field, ThriftType::kInt32, static_cast<std::int32_t>(value));
    }
    void int64(int field, auto value) {
        integer(field, ThriftType::kInt64, static_cast<std::int64_t>(value));
    }
    void binary(int field, std::string_view value);
    /// The elements follow.
    void list(int field, ThriftType element, std::size_t size);
    void begin(int field);
    void end();
    void empty_struct(int field);

private:
    void announce(int field, ThriftType type);
    void integer(int field, ThriftType type, std::int64_t value);

    ByteBuffer& out_;
    boost::container::static_vector<int, kMaxThriftDepth> last_fields_{0};
};

}  // namespace sortie::engine::parquet
