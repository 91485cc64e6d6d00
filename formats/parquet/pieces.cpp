#include "formats/parquet/pieces.hpp"

#include "types/array_value.hpp"

namespace sortie::engine::parquet {
namespace {

constexpr std::size_t kPieceBytes = 128 * kKiB;  // stays in the processor's cache while it is copied

class SegmentBuilder {
public:
    SegmentBuilder(const WrittenColumn& column, Context& context)
        : column_(column),
          definitions_(context),
          repetitions_(context),
          plain_(context),
          elements_(element_of(column.type), context) {}

    std::size_t bytes() const { return definitions_.size() + repetitions_.size() + plain_.size(); }

    void add(const Vector& values, Selection rows) {
        try {
            column_.type.is_array ? add_arrays(values, rows) : add_scalars(values, rows);
        } catch (const Error& error) {
            throw Error(error.sqlstate(), fmt::format("column \"{}\": {}", column_.name, error.what()), {},
                        error.hint());
        }
    }

    void move_to(ByteBuffer& piece) {
        const std::size_t entries = definitions_.size();
        piece.append_varint(entries);
        piece.append_varint(entries - absent_);
        if (std::exchange(absent_, 0) == 0) definitions_.clear();
        for (ByteBuffer* part : {&definitions_, &repetitions_, &plain_}) {
            piece.append_varint(part->size());
            piece.append(part->span());
            part->clear();
        }
    }

private:
    enum ArrayLevel : char { kNullArray, kEmptyArray, kNullElement, kElement };

    void add_values(const Vector& values, Selection rows) {
        if (!append_plain(values, rows, column_.leaf, plain_)) column_.was_rounded = true;
    }

    void add_scalars(const Vector& values, Selection rows) {
        const std::span definitions(definitions_.extend(rows.size()), rows.size());
        std::ranges::fill(definitions, 1);
        if (values.may_have_nulls()) {
            for (const RowIndex row : rows) definitions[row] = static_cast<char>(!values.is_null(row));
            absent_ += static_cast<std::size_t>(std::ranges::count(definitions, 0));
        }
        add_values(values, rows);
    }

    void add_entry(ArrayLevel definition, bool continues) {
        definitions_.push_back(definition);
        repetitions_.push_back(static_cast<char>(continues));
        absent_ += definition != kElement;
    }

    void add_arrays(const Vector& values, Selection rows) {
        std::size_t count = 0;
        const auto flush = [&] {
            add_values(elements_, all_rows(std::exchange(count, 0)));
            elements_.reset(kBatchRows);
        };
        elements_.reset(kBatchRows);
        for (const RowIndex row : rows) {
            ArrayReader array(column_.type.id,
                              values.is_null(row) ? "" : values.data<std::string_view>()[row]);
            if (array.rest().empty()) add_entry(values.is_null(row) ? kNullArray : kEmptyArray, false);
            for (bool continues = false; array.next(); continues = true) {
                add_entry(array.is_null() ? kNullElement : kElement, continues);
                array.copy_to(elements_, count++);
                if (count == kBatchRows) flush();
            }
        }
        flush();
    }

    const WrittenColumn& column_;
    ByteBuffer definitions_;
    ByteBuffer repetitions_;
    ByteBuffer plain_;
    std::size_t absent_ = 0;
    Vector elements_;
};

class ColumnsEncoder final : public PieceEncoder {
public:
    ColumnsEncoder(std::span<const WrittenColumn> columns, std::size_t most_rows, Context& context)
        : most_rows_(most_rows), piece_(context) {
        segments_.reserve(columns.size());
        for (const WrittenColumn& column : columns) segments_.emplace_back(column, context);
    }

    void add(Batch& rows) override {
        rows_ += rows.size();
        bytes_ = 0;
        for (std::size_t i = 0; i < segments_.size(); ++i) {
            segments_[i].add(rows.column(i), all_rows(rows.size()));
            bytes_ += segments_[i].bytes();
        }
    }

    bool is_full() const override { return rows_ >= most_rows_ || bytes_ >= kPieceBytes; }

    std::string_view take() override {
        piece_.clear();
        piece_.reserve(std::exchange(bytes_, 0) + segments_.size() * sizeof(Segment));
        piece_.append_varint(std::exchange(rows_, 0));
        for (SegmentBuilder& segment : segments_) segment.move_to(piece_);
        return piece_.view();
    }

private:
    std::size_t most_rows_;
    std::vector<SegmentBuilder> segments_;
    std::size_t rows_ = 0;
    std::size_t bytes_ = 0;
    ByteBuffer piece_;
};

}  // namespace

Segment take_segment(ByteReader& piece) {
    Segment segment{piece.varint(), piece.varint()};
    for (std::string_view* part : {&segment.definitions, &segment.repetitions, &segment.plain})
        *part = piece.take(piece.varint());
    return segment;
}

std::unique_ptr<PieceEncoder> make_piece_encoder(std::span<const WrittenColumn> columns,
                                                 std::size_t most_rows, Context& context) {
    return std::make_unique<ColumnsEncoder>(columns, most_rows, context);
}

}  // namespace sortie::engine::parquet
