#include "session/commands/copy_to.hpp"

#include <deque>

#include "executor/nodes/execution.hpp"
#include "executor/runtime/crew.hpp"
#include "session/commands/packed_rows.hpp"
#include "session/commands/record_formatter.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kCopyWriteBytes = 128 * kKiB;  // few system calls, and still in the processor's cache
constexpr std::size_t kSlicesPerRound = 8;
constexpr std::size_t kLimitPerSlice = 8 * kMiB;  // two rounds of slices then hold a sixteenth of the limit

/// Printing values costs more than most queries do, so a long export goes in rounds. In each, the
/// statement's thread writes the text of the last round and fetches the rows of the next, while the
/// others print those of this one.
class FileExport {
public:
    FileExport(const statement::CopyTo& statement, Execution& execution, File* file, StatementScope& scope)
        : statement_(statement),
          execution_(execution),
          file_(file),
          scope_(scope),
          types_(statement.select.query.types_of(statement.select.query.root.output)) {}

    std::uint64_t run() {
        slices_ = std::min(scope_.memory.budget().fair_workspace() / kLimitPerSlice, kSlicesPerRound);
        export_alone(scope_.settings.threads > 1 && slices_ > 1 ? Crew::kRowsPerThread : SIZE_MAX);
        if (batch_ != nullptr) export_in_rounds();
        return rows_;
    }

private:
    struct Slice {
        Slice(const statement::CopyOptions& options, std::span<const Type> types, Context& context)
            : rows(types, context), batch(types, context), records(options, types, context) {}

        PackedRows rows;
        Batch batch;
        RecordFormatter records;
    };
    using Round = std::deque<Slice>;

    /// Copies the next rows into the slice. False at the end.
    bool fill(Slice& slice) {
        if (batch_ == nullptr || position_ == batch_->size()) {
            batch_ = execution_.next();
            position_ = 0;
            if (batch_ == nullptr) return false;
        }
        slice.rows.clear();
        position_ = slice.rows.append(*batch_, position_);
        slice.rows.present(slice.batch);
        rows_ += slice.batch.size();
        return true;
    }

    void write(std::pmr::string& text) {
        if (text.empty()) return;
        if (file_ != nullptr) {
            file_->write(File::kNext, std::as_bytes(std::span(text)));
        } else {
            scope_.handlers->copy_output(text);
        }
        text.clear();
    }

    void export_alone(std::size_t most_rows) {
        Slice slice(statement_.options, types_, scope_.memory);
        if (statement_.options.header != statement::CopyOptions::Header::kNone)
            slice.records.add_header(statement_.select.names);
        while (rows_ < most_rows && fill(slice)) {
            slice.records.add_rows(slice.batch);
            if (slice.records.out.size() >= kCopyWriteBytes) write(slice.records.out);
        }
        write(slice.records.out);
    }

    /// Returns how many slices have new rows.
    std::size_t write_and_refill(Round& round) {
        for (Slice& slice : round) write(slice.records.out);
        std::size_t filled = 0;
        for (std::size_t bytes = 0; filled < slices_ && bytes < slices_ * kBytesPerBatch;) {
            if (filled == round.size()) round.emplace_back(statement_.options, types_, scope_.memory);
            if (!fill(round[filled])) break;
            bytes += round[filled++].rows.bytes();
        }
        // Huge rows must not stay behind in one slice after another.
        while (round.size() > filled) round.pop_back();
        return filled;
    }

    void export_in_rounds() {
        Round printing;
        Round fetching;
        for (std::size_t count = write_and_refill(printing); count > 0; printing.swap(fetching)) {
            std::atomic<std::size_t> next = 0;
            const std::size_t slices = count;
            scope_.workers.run(std::min(scope_.settings.threads, slices + 1), [&](std::size_t lane) {
                if (lane == 0) count = write_and_refill(fetching);
                for (std::size_t i = next++; i < slices; i = next++)
                    printing[i].records.add_rows(printing[i].batch);
            });
        }
        write_and_refill(fetching);
    }

    const statement::CopyTo& statement_;
    Execution& execution_;
    /// Null for STDOUT.
    File* file_;
    StatementScope& scope_;
    std::vector<Type> types_;
    std::size_t slices_ = 0;
    std::uint64_t rows_ = 0;
    Batch* batch_ = nullptr;
    std::size_t position_ = 0;
};

}  // namespace

std::uint64_t copy_rows_out(const statement::CopyTo& statement, const Snapshot& snapshot,
                            StatementScope& scope) {
    if (!statement.path && !scope.handlers->copy_output) {
        fail(sqlstate::kObjectNotInPrerequisiteState, "COPY TO STDOUT needs a handler: see on_copy_output");
    }
    Execution execution(statement.select.query, scope.resources(snapshot));
    const std::unique_ptr<File> file =
        statement.path ? scope.files.open(*statement.path, OpenMode::kReplace) : nullptr;
    const std::uint64_t rows = FileExport(statement, execution, file.get(), scope).run();
    if (file) file->publish();
    return rows;
}

}  // namespace sortie::engine
