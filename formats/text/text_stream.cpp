#include "formats/text/text_stream.hpp"

#include "formats/text/shared_chunks.hpp"
#include "types/batch_size.hpp"
#include "types/positions.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kStreamChunkBytes = 128 * kKiB;  // about a batch of rows, which stays in the cache

enum BadRowColumn : std::uint8_t { kBadLine, kBadReason, kBadText };

struct TextPass {
    TextPass(const TextTable& file, const ReadRequest& asked)
        : table(file),
          request(asked),
          reading(table.input->read_through(request.context, request.interrupt)),
          chunks(table.chunks_of(reading.source, request.context, kStreamChunkBytes)),
          all_fields(first_positions(table.fields.size())) {}

    const TextTable& table;
    const ReadRequest request;
    InputFile::Reading reading;
    SharedChunks chunks;
    std::vector<std::size_t> all_fields;
};

/// Stops at a bad row.
class TextStream : public RowStream {
public:
    TextStream(std::shared_ptr<TextPass> pass, std::span<const std::size_t> decoded)
        : pass_(std::move(pass)),
          request_(pass_->request),
          chunk_(request_.context),
          decoder_(pass_->table.make_decoder(decoded, request_.context, request_.log)),
          arena_(&request_.context) {}

    std::unique_ptr<RowStream> share() override {
        return std::make_unique<TextStream>(pass_, request_.wanted);
    }

    std::optional<std::size_t> take_morsel(std::size_t /*rows*/) override {
        taken_ = pass_->chunks.take(chunk_);
        return taken_ ? std::optional(taken_->number) : std::nullopt;
    }

    std::size_t next(std::span<Vector> columns) override try {
        std::size_t rows = 0;
        decoder_->decode(columns, rows, start_batch(columns), arena_);
        return rows;
    } catch (const Misfit&) {
        request_.log.doubt_types();
        throw;
    }

    std::optional<double> progress() const override {
        const auto size = static_cast<double>(pass_->table.input->size());
        return size == 0 ? std::nullopt
                         : std::optional(std::min(static_cast<double>(*pass_->reading.position) / size, 1.0));
    }

protected:
    /// Returns the most rows that it may have.
    std::size_t start_batch(std::span<Vector> columns) {
        if (taken_) {
            std::exchange(taken_, std::nullopt)->check();
            decoder_->start(chunk_);
        }
        const std::size_t most = rows_per_batch(columns.size());
        for (Vector& column : columns) column.reset(most);
        arena_.reset();
        return most;
    }

    std::shared_ptr<TextPass> pass_;
    const ReadRequest& request_;
    Chunk chunk_;
    /// Until it is started.
    std::optional<SharedChunks::Taken> taken_;
    std::unique_ptr<RowDecoder> decoder_;
    GenerationContext arena_;
};

/// Gives the good rows, or else the bad. It decodes every field, so that which are bad does not depend on the
/// query.
class SiftingStream final : public TextStream {
public:
    explicit SiftingStream(const std::shared_ptr<TextPass>& pass)
        : TextStream(pass, pass->all_fields), as_written_(request_.context) {
        for (const TextColumn& field : pass_->table.fields)
            fields_.emplace_back(field.type, request_.context);
    }

    std::unique_ptr<RowStream> share() override { return std::make_unique<SiftingStream>(pass_); }

    std::size_t next(std::span<Vector> columns) override {
        return pass_->table.options.on_error == OnError::kSkip ? next_good(columns) : next_bad(columns);
    }

private:
    struct BadRow {
        RowDecoder::Record record;
        std::string reason;
    };

    /// Decodes up to the next bad row, if there is one.
    std::optional<BadRow> decode(std::size_t& rows, std::size_t most) try {
        decoder_->decode(fields_, rows, most, arena_);
        return {};
    } catch (const Error& error) {
        const std::optional<RowDecoder::Record> record = decoder_->bad_record();
        if (!record || !(error.sqlstate().starts_with("22") || error.sqlstate().starts_with("54"))) throw;
        request_.interrupt.check();
        for (Vector& field : fields_) {
            if (field.may_have_nulls()) field.null_flags()[rows] = false;
        }
        return BadRow{*record, error.what()};
    }

    std::size_t next_good(std::span<Vector> columns) {
        const std::size_t most = start_batch(fields_);
        std::size_t rows = 0;
        while (const std::optional<BadRow> bad = decode(rows, most)) {
            request_.log.add(
                "bad", {pass_->table.input->path(), bad->record.line,
                        "skipped bad rows, which on_error => 'list' shows; the first: " + bad->reason, 1});
        }
        for (std::size_t i = 0; i < columns.size(); ++i) std::swap(columns[i], fields_[request_.wanted[i]]);
        return rows;
    }

    std::size_t next_bad(std::span<Vector> columns) {
        if (taken_) {
            as_written_.clear();
            as_written_.append(chunk_.bytes.span());
        }
        std::optional<BadRow> bad;
        for (std::size_t rows = 1; !bad && rows > 0;) bad = decode(rows = 0, start_batch(fields_));
        if (!bad) return 0;

        std::string_view text(
            &as_written_[static_cast<std::size_t>(bad->record.place.data() - chunk_.bytes.data())],
            bad->record.place.size());
        while (!text.empty() && is_line_end(text.back())) text.remove_suffix(1);
        reason_ = bad->reason;
        for (std::size_t i = 0; i < columns.size(); ++i) {
            columns[i].reset(1);
            if (request_.wanted[i] == kBadLine) {
                *columns[i].data<std::int64_t>() = static_cast<std::int64_t>(bad->record.line);
            } else {
                *columns[i].data<std::string_view>() =
                    as_valid_text(request_.wanted[i] == kBadText ? text : reason_);
            }
        }
        return 1;
    }

    /// A question mark stands for each byte that is not UTF-8.
    std::string_view as_valid_text(std::string_view text) {
        char* copy = reinterpret_cast<char*>(arena_.allocate_bytes(text.size() + 1));
        text.copy(copy, text.size());
        for (std::size_t at = 0; (at += valid_utf8_prefix(text.substr(at))) < text.size(); ++at)
            copy[at] = '?';
        return {copy, text.size()};
    }

    std::vector<Vector> fields_;
    /// Decoding may overwrite the chunk.
    Array<char> as_written_;
    std::string reason_;
};

}  // namespace

std::unique_ptr<RowStream> stream_text(const TextTable& table, const ReadRequest& request) {
    const auto pass = std::make_shared<TextPass>(table, request);
    if (table.options.on_error == OnError::kStop) return std::make_unique<TextStream>(pass, request.wanted);
    return std::make_unique<SiftingStream>(pass);
}

std::vector<FileColumn> bad_row_columns() {
    return {{"line", TypeId::kBigint}, {"error", TypeId::kText}, {"text", TypeId::kText}};
}

}  // namespace sortie::engine
