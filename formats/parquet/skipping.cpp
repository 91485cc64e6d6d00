#include "formats/parquet/skipping.hpp"

#include "formats/parquet/conversion.hpp"
#include "types/ordering.hpp"

namespace sortie::engine::parquet {
namespace {

/// Whether the writer compared the values as we do.
bool has_our_order(const SchemaNode& leaf, Type type, const Statistics& statistics, const Footer& footer) {
    const SchemaElement& element = *leaf.element;
    if (element.physical == Physical::kInt96 || type.is(TypeId::kInterval) || is_json(type)) return false;
    if (element.physical < Physical::kBytes && element.logical.is_signed)
        return statistics.is_legacy || footer.has_type_order(leaf);
    // Until it was renamed, this one compared each byte of a decimal with a sign.
    if (type.is(TypeId::kNumeric) && footer.created_by().starts_with("parquet-cpp version")) return false;
    return !statistics.is_legacy && footer.has_type_order(leaf);
}

/// NULL if it tells nothing.
Value read_extreme(const SchemaElement& leaf, Type type, std::optional<std::string_view> plain,
                   Context& context) {
    if (!plain) return {};
    // A long text is cut short, even within a character, but is still a bound.
    if (type.form() == Form::kBytes) return std::string(*plain);
    StoredValues stored(context);
    if (leaf.physical == Physical::kBytes) {
        stored.views.push_back(*plain);
    } else {
        if (plain->size() != std::max<std::size_t>(width_of(leaf), 1)) return {};
        ByteBuffer page(context);
        page.reserve(plain->size() + kSlackBytes);
        page.append(*plain);
        ValueDecoder decoder(leaf, context);
        decoder.start(Encoding::kPlain, page.span());
        decoder.read(1, stored);
        if (!stored.views.empty()) stored.views[0] = *plain;
    }
    Vector value(type, context);
    value.reset(1);
    GenerationContext arena(&context);
    try {
        convert(leaf, stored, 1, value, arena);
    } catch (const Error&) {
        return {};  // reading the value will say so
    }
    return type.form() == Form::kFloat && std::isnan(*value.data<double>()) ? Value() : value.get(0);
}

}  // namespace

bool may_match(const ColumnBounds& bounds, const Footer& footer, std::span<const ChunkMetadata> chunks,
               Context& context) {
    const SchemaNode& leaf = *footer.columns()[bounds.column];
    const std::optional<Type> type = sql_type_of(leaf);
    if (leaf.shape != SchemaNode::Shape::kLeaf || !type) return true;
    const ChunkMetadata& chunk = chunks[leaf.first_leaf];
    const Statistics& statistics = chunk.statistics;
    if (bounds.wants_nulls && leaf.definition > 0 && statistics.nulls != 0) return true;
    if (!bounds.wants_values || statistics.nulls == static_cast<std::int64_t>(chunk.entries)) return false;
    if (!has_our_order(leaf, *type, statistics, footer)) return true;

    const auto is_below = [&](const Value& a, const Value& b) {
        return !is_null(a) && !is_null(b) && compare_values(*type, a, b) < 0;
    };
    if (is_below(bounds.greatest, read_extreme(*leaf.element, *type, statistics.least, context)))
        return false;
    // Statistics leave out NaN, which for us is above everything.
    if (type->form() == Form::kFloat && !is_below(bounds.greatest, std::nan(""))) return true;
    return !is_below(read_extreme(*leaf.element, *type, statistics.greatest, context), bounds.least);
}

}  // namespace sortie::engine::parquet
