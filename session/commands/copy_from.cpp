#include "session/commands/copy_from.hpp"

#include <condition_variable>
#include <mutex>

#include "executor/nodes/builder.hpp"
#include "formats/csv/encoding.hpp"
#include "memory/admission.hpp"
#include "planner/plan/traversal.hpp"
#include "session/commands/record_decoder.hpp"
#include "session/commands/statistics.hpp"
#include "storage/table/table_writer.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kLoadChunkBytes = 256 * kKiB;  // with its rows, it stays in the processor's cache
constexpr std::size_t kMostHeldRowBytes = 2 * kLoadChunkBytes;
constexpr std::size_t kLimitPerLoadLane = 8 * kMiB;  // a lane holds up to a quarter of this
constexpr std::size_t kMostLoadLanes = 8;            // more would only wait for their turns

class FileLoad {
public:
    FileLoad(const statement::CopyFrom& statement, ByteSource source, std::uint64_t file_bytes,
             TableWriter& writer, Runtime& runtime)
        : statement_(statement),
          runtime_(runtime),
          file_bytes_(file_bytes),
          chunker_(std::move(source), dialect_of(statement.options), runtime.context, kLoadChunkBytes),
          writer_(writer) {}

    std::uint64_t run() {
        // A pipe, the host's input and the host's functions stay on the statement's thread.
        const std::size_t useful =
            std::ranges::any_of(statement_.defaults,
                                [](const Expression& value) { return is_volatile(value); })
                ? 1
                : std::min({file_bytes_ / (4 * kLoadChunkBytes),
                            runtime_.context.budget().fair_workspace() / kLimitPerLoadLane + 1,
                            kMostLoadLanes});
        runtime_.workers.run(std::clamp<std::size_t>(useful, 1, runtime_.settings.threads),
                             [&](std::size_t lane) { work(lane == 0); });
        return rows_;
    }

private:
    struct Lane {
        RecordDecoder decoder;
        Array<char> chunk;
        PackedRows rows;
        Array<std::uint64_t> lines;
        std::uint64_t turn = 0;
        double progress = 0;
    };

    void work(bool is_host_thread) {
        Context& context = runtime_.context;
        Lane lane{{statement_, runtime_},
                  Array<char>(context),
                  {statement_.table->types(), context},
                  Array<std::uint64_t>(context)};
        for (bool goes_on = true; goes_on;) {
            try {
                goes_on = read_chunk(lane) && load_chunk(lane);
                if (is_host_thread && runtime_.progress != nullptr) (*runtime_.progress)(lane.progress);
            } catch (...) {
                if (!await(lane.turn)) return;
                end_turn(false);
                throw;
            }
            goes_on = await(lane.turn) && end_turn(goes_on);
        }
    }

    bool read_chunk(Lane& lane) {
        std::unique_lock lock(reading_);
        lane.turn = turns_given_++;
        runtime_.interrupt.check();
        const std::optional<std::uint64_t> line = chunker_.next(lane.chunk);
        if (file_bytes_ > 0)
            lane.progress =
                std::min(static_cast<double>(chunker_.bytes_read()) / static_cast<double>(file_bytes_), 1.0);
        lock.unlock();
        if (line) lane.decoder.start(lane.chunk, *line);
        return line.has_value();
    }

    /// False if the load ends here.
    bool load_chunk(Lane& lane) {
        for (bool has_more = true; has_more;) {
            lane.rows.clear();
            lane.lines.clear();
            while (has_more &&
                   lane.rows.bytes() + lane.lines.size() * sizeof(std::uint64_t) < kMostHeldRowBytes)
                has_more = lane.decoder.decode(lane.rows, lane.lines);
            if (!await(lane.turn)) return false;
            runtime_.interrupt.check();
            insert_rows(lane);
        }
        return !lane.decoder.met_end_marker();
    }

    void insert_rows(const Lane& lane) {
        std::size_t current = 0;
        try {
            lane.rows.for_each([&](RowPointer row, std::size_t i) {
                current = i;
                writer_.insert(row);
            });
        } catch (const Error& error) {
            lane.decoder.fail_on_line(error, lane.lines[current]);
        }
        rows_ += lane.lines.size();
    }

    /// False if the load ended before this turn. Every earlier turn belongs to a running thread.
    bool await(std::uint64_t turn) {
        std::unique_lock lock(turns_);
        turn_ended_.wait(lock, [&] { return has_ended_ || current_turn_ == turn; });
        return !has_ended_;
    }

    bool end_turn(bool goes_on) {
        const std::lock_guard lock(turns_);
        ++current_turn_;
        has_ended_ = !goes_on;
        turn_ended_.notify_all();
        return goes_on;
    }

    const statement::CopyFrom& statement_;
    Runtime& runtime_;
    /// 0 if it is not known.
    std::uint64_t file_bytes_;

    std::mutex reading_;
    CsvChunker chunker_;
    std::uint64_t turns_given_ = 0;

    std::mutex turns_;
    std::condition_variable turn_ended_;
    std::uint64_t current_turn_ = 0;
    bool has_ended_ = false;

    // For the thread whose turn it is.
    TableWriter& writer_;
    std::uint64_t rows_ = 0;
};

}  // namespace

std::uint64_t copy_rows_in(const statement::CopyFrom& statement, WriteTransaction& transaction,
                           StatementScope& scope) {
    if (!statement.path && !scope.handlers->copy_input) {
        fail(sqlstate::kObjectNotInPrerequisiteState, "COPY FROM STDIN needs a handler: see on_copy_input");
    }
    const std::unique_ptr<File> file =
        statement.path ? scope.files.open(*statement.path, OpenMode::kRead) : nullptr;
    const auto read = [&](std::span<char> buffer) {
        scope.interrupt.check();
        return file ? file->read_some(File::kNext, std::as_writable_bytes(buffer))
                    : std::min(scope.handlers->copy_input(buffer), buffer.size());
    };

    const Admission admission(scope.memory.budget(), kLimitPerLoadLane / 4, scope.open_results,
                              [&] { scope.interrupt.check(); });
    const Query defaults_only;
    Runtime runtime(defaults_only, scope.resources(*transaction.base()), 0, build_operator);
    TableWriter writer(transaction, *statement.table, scope.memory);
    const std::uint64_t rows = FileLoad(statement, decoded_to_utf8(read, statement.options.encoding),
                                        file ? file->size() : 0, writer, runtime)
                                   .run();
    writer.finish();
    refresh_statistics(*statement.table, transaction, scope);
    return rows;
}

}  // namespace sortie::engine
