#include "api/arrow/stream_source.hpp"

#include <system_error>

#include "api/arrow/column_decoder.hpp"
#include "executor/runtime/operator.hpp"
#include "types/failure.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {
namespace {

void require_arrow_success(int status, ArrowArrayStream& stream) {
    if (status == 0) return;
    const char* message = stream.get_last_error(&stream);
    fail(sqlstate::kExternalRoutineException, "could not read the Arrow stream: {}",
         message != nullptr ? message : std::generic_category().message(status));
}

class ArrowRows final : public RowStream {
public:
    struct Wanted {
        std::size_t child;
        ArrowColumnDecoder decoder;
    };

    ArrowRows(ArrowOwner<ArrowArrayStream> stream, std::size_t columns, std::vector<Wanted> wanted)
        : stream_(std::move(stream)), columns_(columns), wanted_(std::move(wanted)) {}

    std::size_t next(std::span<Vector> out) override {
        if (!has_unread_row()) return 0;
        const std::size_t most =
            std::min(static_cast<std::size_t>(batch_.length - position_), rows_per_batch(out.size()));
        for (Vector& column : out) column.reset(most);
        std::size_t row = 0;
        for (std::size_t bytes = 0; row < most && bytes < kBytesPerBatch; ++row, ++position_) {
            for (std::size_t i = 0; i < out.size(); ++i) {
                wanted_[i].decoder.decode(*batch_.children[wanted_[i].child], batch_.offset + position_,
                                          out[i], row);
                if (out[i].type().form() == Form::kBytes && !out[i].is_null(row))
                    bytes += out[i].data<std::string_view>()[row].size();
            }
        }
        return row;
    }

private:
    bool has_unread_row() {
        while (batch_.release == nullptr || position_ == batch_.length) {
            batch_.reset();
            position_ = 0;
            require_arrow_success(stream_.get_next(&stream_, &batch_), stream_);
            if (batch_.release == nullptr) return false;
            if (std::cmp_not_equal(batch_.n_children, columns_))
                fail(sqlstate::kDataException, "an Arrow batch does not have the columns of its stream");
        }
        return true;
    }

    ArrowOwner<ArrowArrayStream> stream_;
    std::size_t columns_;
    std::vector<Wanted> wanted_;
    ArrowOwner<ArrowArray> batch_;
    std::int64_t position_ = 0;
};

class ArrowSource final : public RowSource {
public:
    ArrowSource(std::string_view name, ArrowOwner<ArrowArrayStream> stream,
                std::optional<double> estimated_rows)
        : name_(name), stream_(std::move(stream)), estimated_rows_(estimated_rows) {
        if (stream_.release == nullptr)
            fail(sqlstate::kInvalidParameterValue, "the Arrow stream was already released");
        require_arrow_success(stream_.get_schema(&stream_, &schema_), stream_);
        if (std::string_view(schema_.format) != "+s" || std::cmp_greater(schema_.n_children, kMaxColumns)) {
            fail(sqlstate::kInvalidParameterValue,
                 "an Arrow stream must give record batches of at most {} columns", kMaxColumns);
        }
        for (const ArrowSchema* child :
             std::span(schema_.children, static_cast<std::size_t>(schema_.n_children))) {
            const std::optional<ArrowColumnDecoder> decoder = ArrowColumnDecoder::of(*child);
            columns_.push_back(
                {child->name != nullptr ? child->name : "", decoder ? decoder->type : TypeId::kText});
        }
    }

    std::string name() const override { return name_; }
    std::vector<Column> columns() const override { return columns_; }
    std::optional<double> estimate_rows(std::span<const Value>) const override { return estimated_rows_; }

    std::unique_ptr<RowStream> open(std::span<const Value>, std::span<const std::size_t> wanted,
                                    Context&) const override {
        if (stream_.release == nullptr) {
            throw Error(sqlstate::kObjectNotInPrerequisiteState,
                        fmt::format("the Arrow stream \"{}\" was already read", name_), {},
                        "Import it again, or keep its rows with CREATE TABLE AS.");
        }
        std::vector<ArrowRows::Wanted> decoders;
        for (const std::size_t child : wanted) {
            std::optional<ArrowColumnDecoder> decoder = ArrowColumnDecoder::of(*schema_.children[child]);
            if (!decoder) {
                fail(sqlstate::kFeatureNotSupported,
                     "column \"{}\" has the Arrow format \"{}\", which is not supported",
                     columns_[child].name, schema_.children[child]->format);
            }
            decoders.push_back({child, std::move(*decoder)});
        }
        return std::make_unique<ArrowRows>(std::move(stream_), columns_.size(), std::move(decoders));
    }

private:
    std::string name_;
    /// The one pass takes it away.
    mutable ArrowOwner<ArrowArrayStream> stream_;
    ArrowOwner<ArrowSchema> schema_;
    std::optional<double> estimated_rows_;
    std::vector<Column> columns_;
};

}  // namespace

std::shared_ptr<const RowSource> import_arrow_stream(std::string_view name,
                                                     ArrowOwner<ArrowArrayStream> stream,
                                                     std::optional<double> estimated_rows) {
    return std::make_shared<ArrowSource>(name, std::move(stream), estimated_rows);
}

}  // namespace sortie::engine
