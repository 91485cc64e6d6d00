// What a format of files must offer. It deals with one file at a time: globs, lists, folders as columns,
// partitioned output and naming the file in errors are the same for all formats.
#pragma once

#include "formats/bytes/input_file.hpp"
#include "formats/copy_options.hpp"
#include "formats/read_options.hpp"
#include "formats/scan_log.hpp"
#include "types/batch.hpp"
#include "types/row_source.hpp"

namespace sortie::engine {

/// A column whose type nothing has shown is kUnknown.
using FileColumn = RowSource::Column;

struct DescribeRequest {
    std::shared_ptr<InputFile> input;
    /// Outlives the table.
    const ReadOptions& options;
    /// How much of the file a format that must guess its types may read for that.
    std::uint64_t sample_bytes;
    /// Outlives the table.
    Context& context;
    const Interrupt& interrupt;
};

/// All that it refers to outlives the streams.
struct ReadRequest {
    /// Positions among the file's columns, in any order.
    std::span<const std::size_t> wanted;
    /// Rows outside any of these may be left out. `column` is a position among the file's columns.
    std::span<const ColumnBounds> bounds;
    Context& context;
    const Interrupt& interrupt;
    ScanLog& log;
};

/// One file, described.
class FileTable {
public:
    virtual ~FileTable() = default;

    /// Reads a column as this type from now on, if it can. If not, the scan casts the values.
    virtual bool adopt(std::size_t /*column*/, Type /*type*/) { return false; }
    /// Whether a double would round one of the column's numbers, as far as the format has looked.
    virtual bool has_long_integer(std::size_t /*column*/) const { return false; }
    /// Unlike other streams, this one may be asked to share() at any time, while it is not itself being
    /// read. The table outlives the streams, but the first stream need not outlive the others.
    virtual std::unique_ptr<RowStream> open(const ReadRequest& request) const = 0;

    std::vector<FileColumn> columns;
    double estimated_rows = 0;
    /// How many bytes of a table would take as long to read.
    double work_bytes = 0;
    /// The types were guessed from a part of the file.
    bool is_sampled = false;
    /// So were the columns.
    bool may_have_more_columns = false;
};

/// A worker's part in writing: it turns rows into pieces, which only its FileWriter understands.
class PieceEncoder {
public:
    virtual ~PieceEncoder() = default;

    /// The batch holds about kBytesPerBatch at most, or else one row.
    virtual void add(Batch& rows) = 0;
    virtual bool is_full() const = 0;
    /// The rows that were added since the last call, of which there are some. It is called when the piece is
    /// full, and where a morsel or a file ends. The bytes last until the next add().
    virtual std::string_view take() = 0;
};

/// Puts the pieces together, on the statement's thread and in the order of the rows. Partitioned output goes
/// through begin(), write() and end() once for each file, while the encoders run ahead.
class FileWriter {
public:
    virtual ~FileWriter() = default;

    /// Thread-safe.
    virtual std::unique_ptr<PieceEncoder> make_encoder(Context& context) const = 0;

    virtual void begin(ByteSink out) = 0;
    virtual void write(std::string_view piece) = 0;
    virtual void end() = 0;
};

/// All that it refers to outlives the writer.
struct WriteRequest {
    std::span<const std::string> names;
    std::span<const Type> types;
    const CopyOptions& options;
    const TimeZone& zone;
    Context& context;
    const Interrupt& interrupt;
    /// Only for the statement's thread.
    NoticeHandler notice;
    /// Calls task(0) to task(count - 1) on the statement's threads, and returns when all have ended.
    std::function<void(std::size_t count, const std::function<void(std::size_t)>& task)> run_tasks;
};

struct FileFormat {
    /// As in FORMAT csv and read_csv.
    std::string_view name;
    /// These three are words with spaces between them. The options are those that not every format has.
    std::string_view extensions;
    std::string_view read_options;
    std::string_view write_options;
    /// A binary format compresses inside the file, and COPY chooses it without being told to.
    bool is_binary;

    /// From the file's first bytes, after any gzip or zstd has been undone.
    bool (*recognizes)(std::string_view head, bool has_its_extension);
    std::unique_ptr<FileTable> (*describe)(const DescribeRequest& request);
    std::unique_ptr<FileWriter> (*make_writer)(const WriteRequest& request);
};

/// Null if there is none.
const FileFormat* find_format(std::string_view name);
/// By the path's extension, or by the one before .gz or .zst. Null if it is no format's.
const FileFormat* format_of_name(std::string_view path);
/// CSV, unless another format recognizes the file.
const FileFormat& format_of_content(const InputFile& input);
std::span<const FileFormat* const> all_formats();

}  // namespace sortie::engine
