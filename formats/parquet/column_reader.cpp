// A plain column is its leaf. Any other is put together row by row, by walking its tree: the first leaf below
// a node tells by its levels whether the node is NULL, is empty or goes on.
#include "formats/parquet/column_reader.hpp"

#include <deque>

#include "types/array_value.hpp"
#include "types/batch_size.hpp"
#include "types/functions/json_building.hpp"
#include "types/json_parser.hpp"
#include "types/json_text.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine::parquet {
namespace {

class PlainColumn final : public ColumnReader {
public:
    PlainColumn(const SchemaNode& column, ReadingSpace& space)
        : position_(column.first_leaf), leaf_(column, space) {}

    void start(std::span<const ChunkMetadata> chunks) override { leaf_.start(chunks[position_]); }
    std::size_t ready() override { return leaf_.ready(); }
    void read(std::size_t rows, Vector& out) override { leaf_.read(rows, out); }

private:
    std::size_t position_;
    LeafReader leaf_;
};

/// Steps through a leaf's entries.
class EntryCursor {
public:
    EntryCursor(const SchemaNode& leaf, ReadingSpace& space)
        : reader_(leaf, space),
          values_(reader_.type(), space.context),
          definitions_(space.context),
          repetitions_(space.context) {}

    void start(const ChunkMetadata& chunk) {
        reader_.start(chunk);
        definitions_.clear();
        position_ = 0;
    }

    bool has_entry() { return position_ < definitions_.size() || refill(); }
    bool continues(const SchemaNode& list) {
        return has_entry() && repetitions_[position_] == list.repetition;
    }

    std::uint32_t definition() {
        require_intact(has_entry(), "the fields of a value disagree");
        return definitions_[position_];
    }

    /// Moves past the entry, and returns its position in values().
    std::size_t take() {
        definition();
        return position_++;
    }
    const Vector& values() const { return values_; }

private:
    bool refill() {
        const std::size_t count = reader_.ready();
        if (count == 0) return false;
        definitions_.resize(count);
        repetitions_.resize(count);
        reader_.read(count, values_, definitions_.data(), repetitions_.data());
        position_ = 0;
        return true;
    }

    LeafReader reader_;
    Vector values_;
    Array<std::uint32_t> definitions_;
    Array<std::uint32_t> repetitions_;
    std::size_t position_ = 0;
};

class NestedColumn final : public ColumnReader {
public:
    NestedColumn(const SchemaNode& column, bool is_array, ReadingSpace& space)
        : column_(column),
          is_array_(is_array),
          leaves_(&space.context),
          bytes_(&space.context),
          json_(&space.context),
          rows_(space.context) {
        for (const SchemaNode& node : column.tree()) {
            if (node.shape == SchemaNode::Shape::kLeaf) leaves_.emplace_back(node, space);
        }
    }

    void start(std::span<const ChunkMetadata> chunks) override {
        for (std::size_t i = 0; i < leaves_.size(); ++i) leaves_[i].start(chunks[column_.first_leaf + i]);
        given_ = rows_.size();
    }

    std::size_t ready() override {
        if (given_ < rows_.size()) return rows_.size() - given_;
        rows_.clear();
        bytes_.clear();
        given_ = 0;
        while (rows_.size() < kBatchRows && bytes_.size() < kBytesPerBatch && leaves_[0].has_entry())
            add_row();
        return rows_.size();
    }

    void read(std::size_t rows, Vector& out) override {
        out.reset(rows);
        for (std::size_t i = 0; i < rows; ++i) {
            const Row& row = rows_[given_++];
            out.data<std::string_view>()[i] = std::string_view(bytes_).substr(row.offset, row.size);
            if (row.is_null) out.set_null(i);
        }
    }

private:
    struct Row {
        std::size_t offset;
        std::size_t size;
        bool is_null;
    };

    std::size_t position_of(const SchemaNode& node) const { return node.first_leaf - column_.first_leaf; }

    /// Whether the node's definition is below `level`. Then each of its leaves has one entry to say so.
    bool skip_if_below(const SchemaNode& node, std::uint32_t level) {
        if (leaves_[position_of(node)].definition() >= level) return false;
        for (std::size_t i = 0; i < node.leaves; ++i) leaves_[position_of(node) + i].take();
        return true;
    }

    void for_each_item(const SchemaNode& list, const auto& visit) {
        if (skip_if_below(list, list.definition + 1)) return;
        EntryCursor& first = leaves_[position_of(list)];
        do {
            visit();
            if (bytes_.size() + json_.size() > kMaxRowBytes)
                fail(sqlstate::kProgramLimitExceeded, "a value is too large");
        } while (first.continues(list));
    }

    void add_row() {
        const std::size_t offset = bytes_.size();
        const bool is_null = skip_if_below(column_, column_.definition);
        if (!is_null && is_array_) {
            EntryCursor& leaf = leaves_[0];
            for_each_item(column_, [&] { append_element(bytes_, leaf.values(), leaf.take()); });
        } else if (!is_null) {
            json_.clear();
            add_json(column_);
            append_jsonb(bytes_, json_);
        }
        rows_.push_back({offset, bytes_.size() - offset, is_null});
    }

    void add_json(const SchemaNode& node) {
        using enum SchemaNode::Shape;
        if (node.shape == kLeaf) {
            EntryCursor& leaf = leaves_[position_of(node)];
            return append_to_json(json_, leaf.values(), leaf.take(), {});
        }
        if (skip_if_below(node, node.definition)) {
            json_ += "null";
            return;
        }
        json_ += node.shape == kList ? '[' : '{';
        if (node.shape == kStruct) {
            for (const SchemaNode* field = &node.first_child(); field != node.next(); field = field->next()) {
                append_json_string(json_, field->element->name);
                add_member_value(*field);
            }
        } else {
            for_each_item(node, [&] {
                node.shape == kMap ? add_pair(node.first_child()) : add_item(node.first_child());
            });
        }
        if (json_.back() == ',') json_.pop_back();
        json_ += node.shape == kList ? ']' : '}';
    }

    void add_item(const SchemaNode& node) {
        add_json(node);
        json_ += ',';
    }

    void add_member_value(const SchemaNode& node) {
        json_ += ':';
        add_item(node);
    }

    /// A key that is no string becomes the string of its JSON.
    void add_pair(const SchemaNode& key) {
        const std::size_t start = json_.size();
        add_json(key);
        if (json_[start] != '"') {
            const std::pmr::string text(json_, start, json_.npos, json_.get_allocator());
            json_.resize(start);
            append_json_string(json_, text);
        }
        add_member_value(*key.next());
    }

    const SchemaNode& column_;
    bool is_array_;
    std::pmr::deque<EntryCursor> leaves_;
    std::pmr::string bytes_;
    std::pmr::string json_;
    Array<Row> rows_;
    std::size_t given_ = 0;
};

}  // namespace

std::unique_ptr<ColumnReader> make_column_reader(const SchemaNode& column, ReadingSpace& space) {
    const std::optional<Type> type = sql_type_of(column);
    if (!type) fail(sqlstate::kFeatureNotSupported, "its type is not supported");
    if (column.shape == SchemaNode::Shape::kLeaf) return std::make_unique<PlainColumn>(column, space);
    return std::make_unique<NestedColumn>(column, type->is_array, space);
}

}  // namespace sortie::engine::parquet
