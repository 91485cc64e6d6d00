// What CSV and JSON files share: sampling, chunks as morsels, and what becomes of a bad row.
#pragma once

#include "formats/file_format.hpp"
#include "formats/text/chunker.hpp"
#include "formats/text/text_column.hpp"

namespace sortie::engine {

/// Turns the records of a chunk into rows. For one thread.
class RowDecoder {
public:
    struct Record {
        std::uint64_t line;
        /// Where it stood in the chunk.
        std::string_view place;
    };

    virtual ~RowDecoder() = default;

    virtual void start(Chunk& chunk) = 0;
    /// Adds rows until there are `most` or the chunk ends. It throws for a bad record, with `rows` at its
    /// place.
    virtual void decode(std::span<Vector> columns, std::size_t& rows, std::size_t most,
                        GenerationContext& arena) = 0;
    /// After that: the record, if decoding can go on behind it.
    virtual std::optional<Record> bad_record() const = 0;
};

class TextTable : public FileTable {
public:
    bool adopt(std::size_t column, Type type) final;
    bool has_long_integer(std::size_t column) const final {
        return options.on_error != OnError::kList && fields[column].has_long_integer;
    }
    std::unique_ptr<RowStream> open(const ReadRequest& request) const final;

    /// `wanted` lists positions in `fields`. The arguments outlive the decoder.
    virtual std::unique_ptr<RowDecoder> make_decoder(std::span<const std::size_t> wanted, Context& context,
                                                     ScanLog& log) const = 0;
    Chunker chunks_of(ByteSource source, Context& context, std::size_t chunk_bytes) const;

    const std::shared_ptr<InputFile> input;
    const ReadOptions& options;
    /// The file's own columns, which are not the table's if that lists the bad rows.
    std::vector<TextColumn> fields;

protected:
    explicit TextTable(const DescribeRequest& request) : input(request.input), options(request.options) {}

    /// Shows the first chunks to `observe`, which returns their numbers of rows, and makes the estimates.
    void sample(const DescribeRequest& request, const std::function<std::size_t(Chunk&)>& observe);
    /// Once the fields have their types: overrides those that are declared, and makes the table's columns.
    void publish_fields();

    RecordCutter cut_;
    std::uint64_t skipped_lines_ = 0;
    /// What the user should know was decided, by topic.
    std::map<std::string, std::string> notices_;

private:
    std::size_t sampled_rows_ = 0;
};

/// Throws 22021 if the text, which starts on `line`, is not UTF-8.
void require_utf8_lines(std::string_view text, std::uint64_t line);

}  // namespace sortie::engine
