// Each worker compresses its own pieces. Short ones, such as a strict filter leaves, would compress badly and
// cost a system call each, so the writer collects those first.
#include "formats/text/text_writer.hpp"

#include "formats/bytes/compression.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kTextPieceBytes = 64 * kKiB;  // few system calls, and still in the processor's cache
constexpr std::size_t kCompressedPieceBytes =
    256 * kKiB;  // a part starts with no history, so fewer are better

/// A piece's last byte.
constexpr char kShortText = 's';
constexpr char kReadyToWrite = 'r';

class TextEncoder final : public PieceEncoder {
public:
    TextEncoder(std::unique_ptr<RecordPrinter> printer, std::string_view compression, Context& context)
        : printer_(std::move(printer)),
          compressor_(make_compressor(compression, context)),
          text_(&context),
          compressed_(&context) {}

    void add(Batch& rows) override {
        if (std::exchange(was_taken_, false)) text_.clear();
        printer_->print(rows, text_);
    }
    bool is_full() const override {
        return text_.size() >= (compressor_ ? kCompressedPieceBytes : kTextPieceBytes);
    }
    std::string_view take() override {
        was_taken_ = true;
        if (text_.size() < kTextPieceBytes / 2) return text_ += kShortText;
        if (!compressor_) return text_ += kReadyToWrite;
        compressed_.clear();
        compressor_->append_part(compressed_, text_);
        return compressed_ += kReadyToWrite;
    }

private:
    std::unique_ptr<RecordPrinter> printer_;
    std::unique_ptr<Compressor> compressor_;
    std::pmr::string text_;
    std::pmr::string compressed_;
    bool was_taken_ = false;
};

class TextWriter final : public FileWriter {
public:
    TextWriter(const WriteRequest& request, TextFrame frame, PrinterMaker make_printer)
        : frame_(std::move(frame)),
          make_printer_(std::move(make_printer)),
          compression_(request.options.compression),
          compressor_(make_compressor(compression_, request.context)),
          pending_(&request.context),
          compressed_(&request.context) {}

    std::unique_ptr<PieceEncoder> make_encoder(Context& context) const override {
        return std::make_unique<TextEncoder>(make_printer_(context), compression_, context);
    }

    void begin(ByteSink out) override {
        out_ = std::move(out);
        pending_ = frame_.opening;
        has_pieces_ = false;
    }

    void write(std::string_view piece) override {
        if (std::exchange(has_pieces_, true)) pending_ += frame_.joint;
        const bool is_short = piece.back() == kShortText;
        piece.remove_suffix(1);
        if (is_short) pending_ += piece;
        if (is_short ? pending_.size() >= kTextPieceBytes : !pending_.empty()) flush();
        if (!is_short) out_(piece);
    }

    void end() override {
        pending_ += frame_.closing;
        // Even no text has a compressed form.
        if (!pending_.empty() || (compressor_ && !has_pieces_)) flush();
    }

private:
    void flush() {
        compressed_.clear();
        if (compressor_) compressor_->append_part(compressed_, pending_);
        out_(compressor_ ? compressed_ : pending_);
        pending_.clear();
    }

    TextFrame frame_;
    PrinterMaker make_printer_;
    std::string_view compression_;
    std::unique_ptr<Compressor> compressor_;
    ByteSink out_;
    std::pmr::string pending_;
    std::pmr::string compressed_;
    bool has_pieces_ = false;
};

}  // namespace

std::unique_ptr<FileWriter> make_text_writer(const WriteRequest& request, TextFrame frame,
                                             PrinterMaker make_printer) {
    return std::make_unique<TextWriter>(request, std::move(frame), std::move(make_printer));
}

}  // namespace sortie::engine
