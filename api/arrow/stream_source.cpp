#include "api/arrow/stream_source.hpp"

#include <cmath>

#include "api/arrow/stream_pass.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

constexpr double kRowsOfUnknownStream = 1e6;  // enough that the planner makes room for workers

class ArrowTable final : public RowSource {
public:
    /// `later.open` may be empty.
    ArrowTable(std::string_view name, ArrowOwner<ArrowArrayStream> first, ArrowSource later)
        : name_(name),
          unread_(std::in_place, std::move(first)),
          later_(std::move(later)),
          columns_(unread_->columns()) {
        if (!(later_.estimated_rows >= 0.0) || std::isinf(*later_.estimated_rows))
            later_.estimated_rows.reset();
    }

    std::string name() const override { return name_; }
    std::vector<Column> columns() const override { return columns_; }
    std::optional<double> estimate_rows(std::span<const Value>) const override {
        return later_.estimated_rows;
    }
    std::optional<double> divisible_bytes(std::span<const Value>) const override {
        return later_.estimated_rows.value_or(kRowsOfUnknownStream) * kArrowRowWork;
    }
    bool can_start_again(std::span<const Value>) const override { return false; }

    std::unique_ptr<RowStream> open(std::span<const Value>, std::span<const std::size_t> wanted,
                                    Context& context) const override {
        if (!unread_) open_again();
        for (const std::size_t column : wanted) {
            if (unread_->decoders[column]) continue;
            fail(sqlstate::kFeatureNotSupported,
                 "column \"{}\" has the Arrow format \"{}\", which is not supported", columns_[column].name,
                 unread_->schema.children[column]->format);
        }
        ArrowInput input = *std::move(unread_);
        unread_.reset();
        return read_arrow_input(std::move(input), wanted, later_.estimated_rows, context);
    }

private:
    void open_again() const {
        if (!later_.open) {
            throw Error(sqlstate::kObjectNotInPrerequisiteState,
                        fmt::format("the Arrow stream \"{}\" was already read", name_), {},
                        "Import it again, or keep its rows with CREATE TABLE AS.");
        }
        ArrowOwner<ArrowArrayStream> stream;
        later_.open(stream);
        ArrowInput input(std::move(stream));
        const auto is_same = [](const Column& a, const Column& b) {
            return a.name == b.name && a.type == b.type;
        };
        if (!std::ranges::equal(input.columns(), columns_, is_same)) {
            throw Error(sqlstate::kDatatypeMismatch, fmt::format("the columns of \"{}\" have changed", name_),
                        {}, "Make it a source again.");
        }
        unread_.emplace(std::move(input));
    }

    std::string name_;
    /// The next pass takes it away.
    mutable std::optional<ArrowInput> unread_;
    ArrowSource later_;
    std::vector<Column> columns_;
};

}  // namespace

std::shared_ptr<const RowSource> to_row_source(std::string_view name, ArrowSource source) {
    if (!source.open) fail(sqlstate::kInvalidParameterValue, "source \"{}\" needs an open function", name);
    ArrowOwner<ArrowArrayStream> first;
    source.open(first);
    return std::make_shared<ArrowTable>(name, std::move(first), std::move(source));
}

std::shared_ptr<const RowSource> import_arrow_stream(std::string_view name,
                                                     ArrowOwner<ArrowArrayStream> stream,
                                                     std::optional<double> estimated_rows) {
    return std::make_shared<ArrowTable>(name, std::move(stream), ArrowSource{nullptr, estimated_rows});
}

}  // namespace sortie::engine
