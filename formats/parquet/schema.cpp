#include "formats/parquet/schema.hpp"

#include "formats/parquet/conversion.hpp"

namespace sortie::engine::parquet {
namespace {

class SchemaBuilder {
public:
    SchemaBuilder(std::span<const SchemaElement> elements, Context& context)
        : rest_(elements), nodes_(context) {}

    Array<SchemaNode> build() && {
        const SchemaElement& root = take();
        add_node(root, Shape::kStruct, {}, [&] { add_fields(root, {}); });
        require_intact(rest_.empty(), "the schema has more than one root");
        return std::move(nodes_);
    }

private:
    using Shape = SchemaNode::Shape;

    struct Levels {
        std::uint32_t definition = 0;
        std::uint32_t repetition = 0;
        std::size_t depth = 0;

        Levels inside(const SchemaElement& element) const {
            if (depth == kMaxSchemaDepth)
                fail(sqlstate::kStatementTooComplex, "the schema is nested more than {} deep",
                     kMaxSchemaDepth);
            return {definition + (element.repetition != Repetition::kRequired),
                    repetition + (element.repetition == Repetition::kRepeated), depth + 1};
        }
    };

    const SchemaElement& peek() const {
        require_intact(!rest_.empty(), "the schema ends too early");
        return rest_.front();
    }

    const SchemaElement& take() {
        const SchemaElement& element = peek();
        rest_ = rest_.subspan(1);
        return element;
    }

    void add_node(const SchemaElement& element, Shape shape, Levels levels, const auto& add_children) {
        const std::size_t position = nodes_.size();
        nodes_.push_back({&element, shape, levels.definition, levels.repetition, leaves_});
        add_children();
        nodes_[position].leaves = leaves_ - nodes_[position].first_leaf;
        nodes_[position].size = nodes_.size() - position;
    }

    void add_fields(const SchemaElement& group, Levels levels) {
        for (std::int32_t i = 0; i < group.children; ++i) {
            const SchemaElement& field = take();
            const Levels own = levels.inside(field);
            if (field.repetition == Repetition::kRepeated) {
                add_node(field, Shape::kList, {levels.definition, own.repetition},
                         [&] { add_value(field, own); });
            } else {
                add_value(field, own);
            }
        }
    }

    void add_value(const SchemaElement& element, Levels levels) {
        if (element.physical) return add_node(element, Shape::kLeaf, levels, [&] { ++leaves_; });
        const bool is_list = element.logical.kind == Logical::Kind::kList;
        const bool is_map = element.logical.kind == Logical::Kind::kMap;
        if ((!is_list && !is_map) || element.children != 1 || peek().repetition != Repetition::kRepeated)
            return add_node(element, Shape::kStruct, levels, [&] { add_fields(element, levels); });

        const SchemaElement& repeated = take();
        const Levels inner = levels.inside(repeated);
        const bool has_pairs = is_map && repeated.children == 2;
        add_node(element, has_pairs ? Shape::kMap : Shape::kList, {levels.definition, inner.repetition}, [&] {
            if (has_pairs || only_wraps_element(repeated, element)) return add_fields(repeated, inner);
            add_value(repeated, inner);
        });
    }

    /// In older lists the repeated node is the element itself.
    bool only_wraps_element(const SchemaElement& repeated, const SchemaElement& list) const {
        return repeated.children == 1 && peek().repetition != Repetition::kRepeated &&
               repeated.name != "array" && repeated.name != fmt::format("{}_tuple", list.name);
    }

    std::span<const SchemaElement> rest_;
    Array<SchemaNode> nodes_;
    std::size_t leaves_ = 0;
};

}  // namespace

Array<SchemaNode> build_schema(std::span<const SchemaElement> elements, Context& context) {
    return SchemaBuilder(elements, context).build();
}

std::optional<Type> sql_type_of(const SchemaNode& column) {
    using enum SchemaNode::Shape;
    const auto is_readable = [](const SchemaNode& node) {
        if (node.shape == kLeaf) return sql_type_of(*node.element).has_value();
        return node.leaves > 0 && node.element->logical.kind != Logical::Kind::kVariant;
    };
    if (!std::ranges::all_of(column.tree(), is_readable)) return {};
    if (column.shape == kLeaf) return sql_type_of(*column.element);
    if (column.shape == kList && column.first_child().shape == kLeaf)
        return array_of(*sql_type_of(*column.first_child().element));
    return TypeId::kJsonb;
}

}  // namespace sortie::engine::parquet
