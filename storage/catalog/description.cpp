#include "storage/catalog/description.hpp"

#include <algorithm>

#include "storage/catalog/statistics_builder.hpp"
#include "storage/pager/blob_reader.hpp"
#include "storage/pager/snapshot.hpp"
#include "types/failure.hpp"
#include "types/numeric_check.hpp"

// One function for each struct lists its fields, and serves both to write and to read them.

namespace sortie::engine {
namespace {

/// What format 2 added to a description follows the rest as tagged fields, each with its size. An older
/// version passes over an unknown field whose tag is even, and refuses one whose tag is odd.
enum class Tag : std::uint16_t {
    kSealedSegments = 1,
    kDeterminants = 2,
    kColumnCollation = 3,
    kBareAsofJoin = 5
};

void require_sound(bool is_sound) {
    if (!is_sound) fail_damaged("the description of a table or view is malformed");
}

struct Encoder {
    static constexpr bool kReads = false;
    Array<std::byte> bytes;

    void raw(const void* data, std::size_t size) {
        bytes.append({static_cast<const std::byte*>(data), size});
    }
};

struct Decoder {
    static constexpr bool kReads = true;
    BlobReader bytes;
    std::size_t most_values;
    Budget& budget;
    /// Of the table that is being read, for its tagged fields to add to.
    TableStatistics* statistics = nullptr;

    void raw(void* data, std::size_t size) {
        require_sound(size <= bytes.remaining());
        bytes.read({static_cast<std::byte*>(data), size});
    }
};

template <class Coder>
class Fields {
public:
    explicit Fields(Coder& coder) : coder_(coder) {}

    template <class... T>
    void operator()(T&... fields) {
        (code(fields), ...);
    }

private:
    template <class T>
        requires std::is_arithmetic_v<T> || std::is_enum_v<T>
    void code(T& number) {
        coder_.raw(&number, sizeof number);
    }
    void code(bool& flag) {
        std::uint8_t byte = flag;
        code(byte);
        flag = byte != 0;
    }
    template <class Sequence>
    void code_size(Sequence& sequence) {
        auto size = static_cast<std::uint32_t>(sequence.size());
        code(size);
        if constexpr (Coder::kReads) require_sound(size <= coder_.bytes.remaining());
        sequence.resize(size);
    }
    void code(std::string& text) {
        code_size(text);
        coder_.raw(text.data(), text.size());
    }
    template <class T>
    void code(std::vector<T>& items) {
        code_size(items);
        for (T& item : items) code(item);
    }

    void code(Type& type) {
        (*this)(type.id, type.is_array, type.scale, type.precision);
        require_sound(is_type_id(type.id));
    }
    /// Of the type that `value_form_` says.
    void code(Value& value) {
        with_form(value_form_, [&]<class T>(T) {
            using Held = std::conditional_t<std::is_same_v<T, std::string_view>, std::string, T>;
            if (Coder::kReads) value = Held{};
            if constexpr (std::is_same_v<Held, std::string>) {
                code(std::get<Held>(value));
            } else {
                coder_.raw(&std::get<Held>(value), sizeof(Held));
                if constexpr (std::is_same_v<Held, Numeric>)
                    require_sound(is_well_formed(std::get<Held>(value)));
            }
        });
    }
    void code(TableColumn& column) { (*this)(column.name, column.type, column.not_null, column.default_sql); }
    void code(IndexKey& key) { (*this)(key.column, key.direction.descending, key.direction.nulls_first); }
    void code(Index& index) { (*this)(index.name, index.keys, index.unique, index.origin, index.segment); }
    void code(ColumnStatistics::CommonValue& common) {
        (*this)(common.value, common.share);
        require_sound(common.share >= 0 && common.share <= 1);
    }
    void code(ColumnStatistics& column) {
        (*this)(column.average_length, column.null_share, column.distinct, column.correlation, column.common,
                column.histogram);
        constexpr double kAboveAnyCount = 1e19;
        for (const double figure :
             {column.average_length, column.null_share, column.distinct, std::abs(column.correlation)})
            require_sound(figure >= 0 && figure < kAboveAnyCount);
    }
    void code(Collation& collation) { (*this)(collation.name, collation.locale, collation.is_deterministic); }
    void code(View& view) { (*this)(view.name, view.sql, view.columns, view.dependencies); }

    void code(Table& table) {
        bool is_analyzed = table.statistics != nullptr;
        (*this)(table.name, table.heap, table.overflow, table.columns, table.indexes, is_analyzed);
        if (is_analyzed) code_statistics(table);
    }
    void code_statistics(Table& table) {
        std::uint64_t rows = Coder::kReads ? 0 : table.statistics->rows;
        code(rows);
        if constexpr (Coder::kReads) {
            StatisticsBuilder builder(rows, table.columns.size(), coder_.most_values, coder_.budget);
            for (const TableColumn& column : table.columns) builder.add(coded({}, column.type));
            table.statistics = builder.statistics();
            coder_.statistics = builder.statistics().get();
        } else {
            for (std::size_t i = 0; i < table.columns.size(); ++i)
                coded(table.statistics->columns[i], table.columns[i].type);
        }
    }
    ColumnStatistics coded(ColumnStatistics column, Type type) {
        value_form_ = type.form();
        code(column);
        return column;
    }

    Coder& coder_;
    Form value_form_ = Form::kInt;
};

void write_field(Encoder& encoder, Tag tag, std::span<const std::byte> bytes) {
    auto size = static_cast<std::uint32_t>(bytes.size());
    Fields<Encoder>{encoder}(tag, size);
    encoder.raw(bytes.data(), size);
}

void write_collations(Encoder& encoder, std::span<const TableColumn> columns) {
    for (std::uint32_t position = 0; position < columns.size(); ++position) {
        if (!columns[position].collation) continue;
        Collation collation = *columns[position].collation;
        Encoder field{Array<std::byte>(encoder.bytes.context())};
        Fields<Encoder>{field}(position, collation);
        write_field(encoder, Tag::kColumnCollation, field.bytes.span());
    }
}

void write_tagged(Encoder& encoder, const Table& table) {
    write_collations(encoder, table.columns);
    if (table.sealed) write_field(encoder, Tag::kSealedSegments, std::as_bytes(std::span(&*table.sealed, 1)));
    if (!table.statistics) return;
    std::vector<std::uint64_t> determinants;
    for (const ColumnStatistics& column : table.statistics->columns)
        determinants.push_back(column.determinants);
    while (!determinants.empty() && determinants.back() == 0) determinants.pop_back();
    if (!determinants.empty())
        write_field(encoder, Tag::kDeterminants, std::as_bytes(std::span(determinants)));
}
void write_tagged(Encoder& encoder, const View& view) {
    if (view.has_bare_asof_join) write_field(encoder, Tag::kBareAsofJoin, {});
}
void write_tagged(Encoder&, const Collation&) {}

/// False for a tag that it does not know.
bool read_tagged(Decoder& decoder, Tag tag, std::size_t size, Table& table) {
    if (tag == Tag::kDeterminants) {
        const std::size_t count = size / sizeof(std::uint64_t);
        require_sound(decoder.statistics != nullptr && count <= table.columns.size());
        for (std::size_t i = 0; i < count; ++i)
            Fields<Decoder>{decoder}(decoder.statistics->columns[i].determinants);
    }
    if (tag == Tag::kSealedSegments) decoder.raw(&table.sealed.emplace(), sizeof(SealedSegments));
    if (tag == Tag::kColumnCollation) {
        std::uint32_t position = 0;
        const auto collation = std::make_shared<Collation>();
        Fields<Decoder>{decoder}(position, *collation);
        require_sound(position < table.columns.size());
        table.columns[position].collation = collation;
    }
    return tag == Tag::kSealedSegments || tag == Tag::kDeterminants || tag == Tag::kColumnCollation;
}
bool read_tagged(Decoder&, Tag tag, std::size_t, View& view) {
    view.has_bare_asof_join |= tag == Tag::kBareAsofJoin;
    return tag == Tag::kBareAsofJoin;
}
bool read_tagged(Decoder&, Tag, std::size_t, Collation&) { return false; }

template <class Described>
void read_all_tagged(Decoder& decoder, Described& described) {
    while (decoder.bytes.remaining() > 0) {
        Tag tag{};
        std::uint32_t size = 0;
        Fields<Decoder>{decoder}(tag, size);
        require_sound(size <= decoder.bytes.remaining());
        const std::size_t rest = decoder.bytes.remaining() - size;
        if (!read_tagged(decoder, tag, size, described) && static_cast<unsigned>(tag) % 2 == 1)
            fail(sqlstate::kFeatureNotSupported, "\"{}\" uses a feature of a newer sortie", described.name);
        for (std::byte skipped{}; decoder.bytes.remaining() > rest;) decoder.raw(&skipped, 1);
    }
}

template <class Described>
Array<std::byte> encode_description(Described described, Context& context) {
    Encoder encoder{Array<std::byte>(context)};
    Fields<Encoder>{encoder}(described);
    write_tagged(encoder, described);
    return std::move(encoder.bytes);
}

template <class Described>
Described decode_description(const Snapshot& snapshot, SegmentId id, std::size_t most_values = 0) {
    Decoder decoder{BlobReader(snapshot.reader(id)), most_values, snapshot.memory.budget()};
    Described described;
    described.description = id;
    Fields<Decoder>{decoder}(described);
    read_all_tagged(decoder, described);
    if constexpr (requires { described.columns; }) require_sound(described.columns.size() <= kMaxColumns);
    return described;
}

}  // namespace

Array<std::byte> describe(const Table& table, Context& context) { return encode_description(table, context); }
Array<std::byte> describe(const View& view, Context& context) { return encode_description(view, context); }

Array<std::byte> describe(const StoredCollation& collation, Context& context) {
    return encode_description(collation, context);
}

Table read_table(const Snapshot& snapshot, SegmentId description, std::size_t most_values) {
    auto table = decode_description<Table>(snapshot, description, most_values);
    for (const Index& index : table.indexes) {
        require_sound(
            !index.keys.empty() && index.keys.size() <= kMaxIndexKeys &&
            std::ranges::all_of(index.keys, [&](IndexKey key) { return key.column < table.columns.size(); }));
    }
    table.layout = RowLayout(table.types());
    return table;
}

View read_view(const Snapshot& snapshot, SegmentId description) {
    return decode_description<View>(snapshot, description);
}

StoredCollation read_collation(const Snapshot& snapshot, SegmentId description) {
    return decode_description<StoredCollation>(snapshot, description);
}

}  // namespace sortie::engine
