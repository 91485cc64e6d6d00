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
    kBareAsofJoin = 5,
    kComment = 6,
    kColumnTraits = 7,
    kIndexCondition = 9,
    kCheck = 11,
    kAddedColumns = 13,
    kLibraryVersions = 15,
    kTemporary = 17,
    kOnCommit = 19,
    kNullsNotDistinct = 21,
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

    /// What format 1 does not say of a column.
    void traits(TableColumn& column) {
        bool has_earlier_value = !is_null(column.earlier_value);
        (*this)(column.role, column.identity, column.sequence, column.comment, has_earlier_value);
        require_sound(column.role <= ColumnRole::kComputed && column.identity <= Identity::kAlways);
        value_form_ = column.type.form();
        if (has_earlier_value) code(column.earlier_value);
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
    void code(Sequence& sequence) {
        (*this)(sequence.name, sequence.type, sequence.start, sequence.increment, sequence.least,
                sequence.greatest, sequence.cycles);
    }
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

template <class... Parts>
void write_parts(Encoder& encoder, Tag tag, Parts... parts) {
    Encoder field{Array<std::byte>(encoder.bytes.context())};
    Fields<Encoder>{field}(parts...);
    write_field(encoder, tag, field.bytes.span());
}

void write_column_traits(Encoder& encoder, std::uint32_t position, TableColumn column) {
    if (column.is_visible() && column.sequence.empty() && column.comment.empty() &&
        is_null(column.earlier_value))
        return;
    Encoder field{Array<std::byte>(encoder.bytes.context())};
    Fields<Encoder>{field}(position);
    Fields<Encoder>{field}.traits(column);
    write_field(encoder, Tag::kColumnTraits, field.bytes.span());
}

/// What tables and views share.
void write_relation_tags(Encoder& encoder, const auto& relation) {
    for (std::uint32_t i = 0; i < relation.columns.size(); ++i)
        write_column_traits(encoder, i, relation.columns[i]);
    if (!relation.comment.empty()) write_parts(encoder, Tag::kComment, relation.comment);
    if (relation.is_temporary) write_field(encoder, Tag::kTemporary, {});
}

void write_tagged(Encoder& encoder, const Table& table) {
    write_relation_tags(encoder, table);
    for (std::uint32_t i = 0; i < table.columns.size(); ++i) {
        if (table.columns[i].collation)
            write_parts(encoder, Tag::kColumnCollation, i, *table.columns[i].collation);
    }
    for (std::uint32_t i = 0; i < table.indexes.size(); ++i) {
        if (const auto condition = table.indexes[i].condition)
            write_parts(encoder, Tag::kIndexCondition, i, *condition);
        if (table.indexes[i].nulls_are_equal) write_parts(encoder, Tag::kNullsNotDistinct, i);
    }
    for (const Check& check : table.checks)
        write_parts(encoder, Tag::kCheck, check.name, check.sql, check.is_validated);
    if (table.on_commit != OnCommit::kPreserveRows) write_parts(encoder, Tag::kOnCommit, table.on_commit);
    if (table.added_columns > 0) write_parts(encoder, Tag::kAddedColumns, table.added_columns);
    if (!table.library_versions.empty()) write_parts(encoder, Tag::kLibraryVersions, table.library_versions);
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
    write_relation_tags(encoder, view);
    if (view.has_bare_asof_join) write_field(encoder, Tag::kBareAsofJoin, {});
}
void write_tagged(Encoder&, const Collation&) {}
void write_tagged(Encoder&, const Sequence&) {}

/// Reads a position, and gives the item there.
template <class Item>
Item& read_one_of(Decoder& decoder, std::vector<Item>& items) {
    std::uint32_t position = 0;
    Fields<Decoder>{decoder}(position);
    require_sound(position < items.size());
    return items[position];
}

// These return false for a tag that they do not know.

bool read_relation_tag(Decoder& decoder, Tag tag, auto& relation) {
    if (tag == Tag::kColumnTraits) Fields<Decoder>{decoder}.traits(read_one_of(decoder, relation.columns));
    if (tag == Tag::kComment) Fields<Decoder>{decoder}(relation.comment);
    relation.is_temporary |= tag == Tag::kTemporary;
    return tag == Tag::kColumnTraits || tag == Tag::kComment || tag == Tag::kTemporary;
}

bool read_tagged(Decoder& decoder, Tag tag, std::size_t size, Table& table) {
    Fields<Decoder> read{decoder};
    if (tag == Tag::kDeterminants) {
        const std::size_t count = size / sizeof(std::uint64_t);
        require_sound(decoder.statistics != nullptr && count <= table.columns.size());
        for (std::size_t i = 0; i < count; ++i) read(decoder.statistics->columns[i].determinants);
    } else if (tag == Tag::kSealedSegments) {
        decoder.raw(&table.sealed.emplace(), sizeof(SealedSegments));
    } else if (tag == Tag::kColumnCollation) {
        const auto collation = std::make_shared<Collation>();
        read_one_of(decoder, table.columns).collation = collation;
        read(*collation);
    } else if (tag == Tag::kIndexCondition) {
        std::size_t& column = read_one_of(decoder, table.indexes).condition.emplace();
        read(column);
        require_sound(column < table.columns.size() && table.columns[column].type.is(TypeId::kBoolean));
    } else if (tag == Tag::kCheck) {
        Check& check = table.checks.emplace_back();
        read(check.name, check.sql, check.is_validated);
    } else if (tag == Tag::kNullsNotDistinct) {
        read_one_of(decoder, table.indexes).nulls_are_equal = true;
    } else if (tag == Tag::kOnCommit) {
        read(table.on_commit);
    } else if (tag == Tag::kAddedColumns) {
        read(table.added_columns);
        require_sound(table.added_columns < table.columns.size());
    } else if (tag == Tag::kLibraryVersions) {
        read(table.library_versions);
    } else {
        return read_relation_tag(decoder, tag, table);
    }
    return true;
}
bool read_tagged(Decoder& decoder, Tag tag, std::size_t, View& view) {
    view.has_bare_asof_join |= tag == Tag::kBareAsofJoin;
    return tag == Tag::kBareAsofJoin || read_relation_tag(decoder, tag, view);
}
bool read_tagged(Decoder&, Tag, std::size_t, Collation&) { return false; }
bool read_tagged(Decoder&, Tag, std::size_t, Sequence&) { return false; }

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

Array<std::byte> describe(const Sequence& sequence, Context& context) {
    return encode_description(sequence, context);
}

Sequence read_sequence(const Snapshot& snapshot, SegmentId description) {
    return decode_description<Sequence>(snapshot, description);
}

}  // namespace sortie::engine
