// A load is a pipeline whose morsels are chunks of the input. Workers turn them into rows, and the
// statement's thread inserts those in the order of the file.
#include "session/commands/copy_from.hpp"

#include "executor/pipeline/gather.hpp"
#include "formats/bytes/compression.hpp"
#include "formats/bytes/encoding.hpp"
#include "formats/bytes/input_file.hpp"
#include "formats/files/file_list.hpp"
#include "formats/text/shared_chunks.hpp"
#include "memory/admission.hpp"
#include "planner/plan/traversal.hpp"
#include "session/commands/record_decoder.hpp"
#include "session/commands/row_checker.hpp"
#include "session/commands/statistics.hpp"
#include "storage/table/table_writer.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kLoadChunkBytes = 128 * kKiB;  // with its rows, it stays in the processor's cache
constexpr std::size_t kMostHeldRowBytes = 2 * kLoadChunkBytes;
constexpr std::size_t kLimitPerLoadWorker = 8 * kMiB;  // a worker holds up to a quarter of this
constexpr std::size_t kFileBytesPerWorker = kMiB;
constexpr std::size_t kMostLoadWorkers = 8;  // more would only wait for the inserts

/// A row of the pipeline's is many of the table's, packed back to back, with the line of each.
enum DecodedColumn : std::uint8_t { kRows, kLines, kSkipped, kMetEndMarker };
constexpr std::array<Type, 4> kDecodedTypes{TypeId::kBytea, TypeId::kBytea, TypeId::kBigint,
                                            TypeId::kBoolean};

std::string_view as_text(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

class ChunkDecoder final : public Source {
public:
    ChunkDecoder(const statement::CopyFrom& statement, SharedChunks& chunks, Environment& environment)
        : chunks_(chunks),
          interrupt_(environment.interrupt),
          decoder_(statement, environment),
          chunk_(environment.context),
          rows_(statement.table->types(), environment.context),
          lines_(environment.context),
          output_(kDecodedTypes, environment.context) {}

    std::optional<std::size_t> take_morsel() override {
        taken_ = chunks_.take(chunk_);
        has_more_ = taken_.has_value();
        return taken_ ? std::optional(taken_->number) : std::nullopt;
    }

    Batch* next() override {
        interrupt_.check();
        if (!has_more_) return nullptr;
        if (taken_) {
            std::exchange(taken_, std::nullopt)->check();
            decoder_.start(chunk_);
        }
        rows_.clear();
        lines_.clear();
        while (has_more_ && rows_.bytes().size() + lines_.span().size_bytes() < kMostHeldRowBytes)
            has_more_ = decoder_.decode(rows_, lines_);

        for (const DecodedColumn column : {kRows, kLines, kSkipped, kMetEndMarker})
            output_.fill(column).reset(1);
        *output_.fill(kRows).data<std::string_view>() = as_text(rows_.bytes());
        *output_.fill(kLines).data<std::string_view>() = as_text(std::as_bytes(lines_.span()));
        *output_.fill(kSkipped).data<std::int64_t>() = static_cast<std::int64_t>(decoder_.take_skipped());
        *output_.fill(kMetEndMarker).data<std::int64_t>() = decoder_.met_end_marker();
        output_.set_filled(1);
        return &output_;
    }

private:
    SharedChunks& chunks_;
    const Interrupt& interrupt_;
    RecordDecoder decoder_;
    Chunk chunk_;
    /// Until it is started.
    std::optional<SharedChunks::Taken> taken_;
    bool has_more_ = false;
    PackedRows rows_;
    Array<std::uint64_t> lines_;
    Batch output_;
};

class LoadStage final : public SingleWaveStage {
public:
    LoadStage(const statement::CopyFrom& statement, SharedChunks& chunks, std::size_t workers)
        : statement_(statement), chunks_(chunks), workers_(workers) {}

    Lane open(const Worker& worker) override {
        return lane_of<ChunkDecoder>(statement_, chunks_, worker.environment);
    }

private:
    std::size_t start() override { return workers_; }

    const statement::CopyFrom& statement_;
    SharedChunks& chunks_;
    std::size_t workers_;
};

/// A pipe, the host's input and the host's functions stay on the statement's thread.
std::size_t workers_for_load(const statement::CopyFrom& statement, std::uint64_t file_bytes,
                             const StatementScope& scope) {
    const auto calls_host = [](const Expression& part) {
        return part.as<Call>() && part.as<Call>()->function->state;
    };
    const auto is_pinned = [&](const Expression& value) {
        return is_volatile(value) || any_part(value, calls_host);
    };
    if (std::ranges::any_of(statement.defaults, is_pinned)) return 1;
    const std::size_t useful =
        std::min({file_bytes / (scope.settings.force_parallel ? 1 : kFileBytesPerWorker),
                  scope.memory.budget().fair_workspace() / kLimitPerLoadWorker + 1, kMostLoadWorkers});
    return std::clamp<std::size_t>(useful, 1, scope.settings.most_workers());
}

/// Inserts the packed rows that the workers have made.
class DecodedInserter {
public:
    DecodedInserter(const statement::CopyFrom& statement, WriteTransaction& transaction,
                    StatementScope& scope)
        : writer(transaction, *statement.table, scope.sealing()),
          statement_(statement),
          packer_(statement.table->types()),
          checker_(*statement.table, statement.rules.get(), scope),
          batch_(packer_.types(), scope.memory) {}

    /// Returns how many.
    std::size_t insert(Batch& decoded, std::size_t which, Environment& environment) {
        const auto bytes_of = [&](DecodedColumn column) {
            return std::as_bytes(std::span(decoded.column(column).data<std::string_view>()[which]));
        };
        skipped += decoded.column(kSkipped).data<std::int64_t>()[which];
        count_ = 0;
        try {
            for (std::span<const std::byte> rows = bytes_of(kRows); !rows.empty();) rows = insert_some(rows);
        } catch (const Error& error) {
            const auto line = load<std::uint64_t>(&bytes_of(kLines)[count_ * sizeof(std::uint64_t)]);
            RecordDecoder(statement_, environment).fail_on_line(error, line);
        }
        return count_;
    }

    TableWriter writer;
    /// The records that ON_ERROR has left out.
    std::int64_t skipped = 0;

private:
    /// Returns the rest.
    std::span<const std::byte> insert_some(std::span<const std::byte> rows) {
        std::array<RowPointer, kBatchRows> pointers;
        std::size_t size = 0;
        for (; size < pointers.size() && !rows.empty();
             rows = rows.subspan(packer_.layout().size_of(rows.data())))
            pointers[size++] = rows.data();
        packer_.present({pointers.data(), size}, batch_);
        checker_.for_each(batch_, [&](RowPointer row, std::size_t) {
            writer.insert(row);
            ++count_;
        });
        return rows;
    }

    const statement::CopyFrom& statement_;
    RowPacker packer_;
    RowChecker checker_;
    Batch batch_;
    std::size_t count_ = 0;
};

/// Without a file, it reads the host's input. `report` is told how much of it has been loaded.
std::uint64_t load_input(const statement::CopyFrom& statement, File* file, DecodedInserter& inserter,
                         StatementScope& scope, const std::function<void(double)>& report) {
    const std::uint64_t file_bytes = file != nullptr ? file->size() : 0;
    std::atomic<std::uint64_t> bytes_read = 0;
    ByteSource source = [&](std::span<char> buffer) {
        scope.interrupt.check();
        const std::size_t got = file != nullptr ? file->read_some(File::kNext, std::as_writable_bytes(buffer))
                                                : std::min(scope.handlers->copy_input(buffer), buffer.size());
        bytes_read += got;
        return got;
    };
    source = decompressed(std::move(source), scope.memory);
    SharedChunks chunks({decoded_to_utf8(std::move(source), statement.options.encoding),
                         dialect_of(statement.options).cutter(), scope.memory, kLoadChunkBytes});

    const ColumnList no_columns;
    Environment environment = scope.environment_of(no_columns);
    std::uint64_t rows = 0;
    auto load =
        std::make_unique<LoadStage>(statement, chunks, workers_for_load(statement, file_bytes, scope));
    Gather(std::move(load), kDecodedTypes, true, environment, scope.workers).for_each([&](Batch& decoded) {
        for (std::size_t i = 0; i < decoded.size(); ++i) {
            scope.interrupt.check();
            rows += inserter.insert(decoded, i, environment);
            if (decoded.column(kMetEndMarker).is_true(i)) return false;
        }
        report(file_bytes == 0
                   ? 0
                   : std::min(static_cast<double>(bytes_read) / static_cast<double>(file_bytes), 1.0));
        return true;
    });
    return rows;
}

}  // namespace

std::uint64_t copy_rows_in(const statement::CopyFrom& statement, WriteTransaction& transaction,
                           StatementScope& scope) {
    if (!statement.path && !scope.handlers->copy_input) {
        fail(sqlstate::kObjectNotInPrerequisiteState, "COPY FROM STDIN needs a handler: see on_copy_input");
    }
    const FileList list({statement.path.value_or("")}, scope.memory.budget(), scope.interrupt);
    const Admission admission(scope.memory.budget(), kLimitPerLoadWorker / 4, scope.open_results,
                              [&] { scope.interrupt.check(); });
    DecodedInserter inserter(statement, transaction, scope);
    std::uint64_t rows = 0;
    for (std::size_t i = 0; i < list.paths.size(); ++i) {
        const auto report = [&](double done) {
            if (scope.handlers->progress)
                scope.handlers->progress((static_cast<double>(i) + done) /
                                         static_cast<double>(list.paths.size()));
        };
        const std::unique_ptr<File> file =
            statement.path ? scope.files.open(list.paths[i], OpenMode::kRead) : nullptr;
        try {
            rows += load_input(statement, file.get(), inserter, scope, report);
        } catch (const Error& error) {
            if (list.has_glob) fail_in_file(error, list.paths[i]);
            throw;
        }
    }
    inserter.writer.finish();
    if (inserter.skipped > 0) {
        scope.handlers->notify("NOTICE",
                               fmt::format("{} {} skipped due to data type incompatibility", inserter.skipped,
                                           inserter.skipped == 1 ? "row was" : "rows were"));
    }
    refresh_statistics(statement.table->name, transaction, scope);
    return rows;
}

}  // namespace sortie::engine
