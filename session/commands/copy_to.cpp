#include "session/commands/copy_to.hpp"

#include "executor/nodes/execution.hpp"
#include "executor/runtime/row_packer.hpp"
#include "session/commands/record_formatter.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kCopyWriteBytes = 64 * kKiB;  // few system calls, and still in the processor's cache

/// A row of the printer's is the text of many records, and how many they are.
enum PrintedColumn : std::uint8_t { kText, kRecords };
constexpr std::array<Type, 2> kPrintedTypes{TypeId::kBytea, TypeId::kBigint};

/// Printing values costs more than most queries do, so it is the last step of the query's own pipeline.
class Printer final : public Operator {
public:
    Printer(OperatorPtr input, const statement::CopyOptions& options, std::span<const Type> types,
            const TimeZone& zone, Context& context)
        : input_(std::move(input)),
          packer_(types),
          records_(options, types, zone, context),
          slice_(types, context),
          output_(kPrintedTypes, context) {}

    Batch* next() override {
        if (std::exchange(has_ended_, false)) return nullptr;
        records_.out.clear();
        std::size_t count = 0;
        while (records_.out.size() < kCopyWriteBytes && !has_ended_) count += print_some();
        if (count == 0) return next();

        for (const PrintedColumn column : {kText, kRecords}) output_.fill(column).reset(1);
        *output_.fill(kText).data<std::string_view>() = records_.out;
        *output_.fill(kRecords).data<std::int64_t>() = static_cast<std::int64_t>(count);
        output_.set_filled(1);
        return &output_;
    }

private:
    /// Returns how many rows. Huge ones are taken a few at a time.
    std::size_t print_some() {
        if (unread_.empty()) {
            batch_ = input_->next();
            has_ended_ = batch_ == nullptr;
            if (has_ended_) return 0;
            unread_ = all_rows(batch_->size());
            packer_.measure(*batch_, unread_, sizes_.data());
        }
        std::size_t count = 0;
        for (std::size_t bytes = 0; count < unread_.size() && bytes < kBytesPerBatch; ++count)
            bytes += sizes_[unread_[count]];
        if (count < batch_->size()) slice_.select(*batch_, unread_.first(count));
        records_.add_rows(count < batch_->size() ? slice_ : *batch_);
        unread_ = unread_.subspan(count);
        return count;
    }

    OperatorPtr input_;
    RowPacker packer_;
    RecordFormatter records_;
    Batch* batch_ = nullptr;
    RowSizes sizes_;
    Selection unread_;
    Batch slice_;
    bool has_ended_ = false;
    Batch output_;
};

std::uint64_t write_records(Execution& execution, std::pmr::string& pending,
                            const std::function<void(std::string_view)>& write) {
    const auto flush = [&] {
        if (!pending.empty()) write(pending);
        pending.clear();
    };
    std::uint64_t rows = 0;
    execution.for_each([&](Batch& printed) {
        for (std::size_t i = 0; i < printed.size(); ++i) {
            rows += static_cast<std::uint64_t>(printed.column(kRecords).data<std::int64_t>()[i]);
            const std::string_view text = printed.column(kText).data<std::string_view>()[i];
            const bool is_short = text.size() < kCopyWriteBytes / 2;
            if (is_short) pending += text;
            if (!is_short || pending.size() >= kCopyWriteBytes) flush();
            if (!is_short) write(text);
        }
    });
    flush();
    return rows;
}

}  // namespace

std::uint64_t copy_rows_out(const statement::CopyTo& statement, const PhysicalQuery& query,
                            StatementScope& scope) {
    if (!statement.path && !scope.handlers->copy_output) {
        fail(sqlstate::kObjectNotInPrerequisiteState, "COPY TO STDOUT needs a handler: see on_copy_output");
    }
    const std::vector<Type> types = query.result_types();
    const Execution::LastStep printing{kPrintedTypes, [&](OperatorPtr rows, Context& context) {
                                           return std::make_unique<Printer>(std::move(rows),
                                                                            statement.options, types,
                                                                            scope.environment.zone, context);
                                       }};
    Execution execution(query, scope.resources(), &printing);
    const std::unique_ptr<File> file =
        statement.path ? scope.files.open(*statement.path, OpenMode::kReplace) : nullptr;

    RecordFormatter header(statement.options, types, scope.environment.zone, scope.memory);
    if (statement.options.header != statement::CopyOptions::Header::kNone)
        header.add_header(statement.select.names);
    const std::uint64_t rows = write_records(execution, header.out, [&](std::string_view text) {
        if (!file) return scope.handlers->copy_output(text);
        file->write(File::kNext, std::as_bytes(std::span(text)));
    });
    if (file) file->publish();
    return rows;
}

}  // namespace sortie::engine
