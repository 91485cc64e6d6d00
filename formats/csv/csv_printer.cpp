#include "formats/csv/csv_printer.hpp"

#include "formats/text/text_writer.hpp"
#include "types/ascii.hpp"
#include "types/text_form.hpp"

namespace sortie::engine {
namespace {

constexpr std::string_view kFormulaStarts = "=+-@\t\r";

/// Whether a number, a boolean or a time might be printed with this character.
bool may_be_in_scalar(char c) {
    return is_digit(c) || is_letter(c) || std::string_view("+-.: ").find(c) != std::string_view::npos;
}

/// A value is printed straight into the output, and moved only if it turns out to need quotes or escapes.
class CsvPrinter final : public RecordPrinter {
public:
    CsvPrinter(const WriteRequest& request, Context& context);

    void print_header(std::span<const std::string> names, std::pmr::string& out);
    void print(Batch& batch, std::pmr::string& out) override;

private:
    bool has_special(std::string_view value) const;
    void protect(std::pmr::string& out, std::size_t start, bool is_text, bool force_quote);
    void add_quoted(std::pmr::string& out) const;
    void add_escaped(std::pmr::string& out) const;

    const CopyOptions& options_;
    const TimeZone& zone_;
    /// The characters that a value cannot hold as they are.
    std::array<bool, 256> is_special_{};
    /// For each column, whether it can have a value that needs protecting.
    std::vector<char> needs_looking_at_;
    std::pmr::string raw_;
};

CsvPrinter::CsvPrinter(const WriteRequest& request, Context& context)
    : options_(request.options), zone_(request.zone), raw_(&context) {
    const CopyOptions& options = request.options;
    const std::span<const Type> types = request.types;
    const std::string specials =
        (options.csv ? std::string{'\n', '\r', options.quote} : std::string(kEscapedControls) + '\\') +
        options.delimiter;
    for (const char c : specials) is_special_[static_cast<unsigned char>(c)] = true;

    const bool scalars_are_safe =
        std::ranges::none_of(specials, may_be_in_scalar) && (!options.csv || options.null.empty());
    for (std::size_t i = 0; i < types.size(); ++i) {
        needs_looking_at_.push_back(static_cast<char>(!scalars_are_safe || types[i].form() == Form::kBytes ||
                                                      options.force_quote[i]));
    }
}

void CsvPrinter::print_header(std::span<const std::string> names, std::pmr::string& out) {
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (i > 0) out += options_.delimiter;
        const std::size_t start = out.size();
        out += names[i];
        protect(out, start, true, false);
    }
    out += '\n';
}

void CsvPrinter::print(Batch& batch, std::pmr::string& out) {
    const std::span<const Vector* const> columns = batch.columns();
    for (std::size_t row = 0; row < batch.size(); ++row) {
        for (std::size_t i = 0; i < columns.size(); ++i) {
            if (i > 0) out += options_.delimiter;
            if (columns[i]->is_null(row)) {
                out += options_.null;
                continue;
            }
            const std::size_t start = out.size();
            append_text(out, *columns[i], row, zone_);
            if (needs_looking_at_[i])
                protect(out, start, is_string(columns[i]->type()), options_.force_quote[i]);
        }
        out += '\n';
    }
}

bool CsvPrinter::has_special(std::string_view value) const {
    bool found = false;
    for (const char c : value) found |= is_special_[static_cast<unsigned char>(c)];
    return found;
}

/// Makes the value that begins at `start` read back as itself.
void CsvPrinter::protect(std::pmr::string& out, std::size_t start, bool is_text, bool force_quote) {
    if (options_.escape_formulas && is_text && kFormulaStarts.find(out[start]) != std::string_view::npos) {
        out.insert(start, 1, '\'');
    }
    const std::string_view value = std::string_view(out).substr(start);
    const bool would_end_the_data = needs_looking_at_.size() == 1 && value == "\\.";
    if (!has_special(value) &&
        !(options_.csv && (force_quote || value == options_.null || would_end_the_data)))
        return;

    raw_ = value;
    out.resize(start);
    if (options_.csv) return add_quoted(out);
    add_escaped(out);
}

void CsvPrinter::add_quoted(std::pmr::string& out) const {
    out += options_.quote;
    for (const char c : raw_) {
        if (c == options_.quote || c == options_.escape) out += options_.escape;
        out += c;
    }
    out += options_.quote;
}

void CsvPrinter::add_escaped(std::pmr::string& out) const {
    for (const char c : raw_) {
        const bool is_special = has_special({&c, 1});
        const std::size_t control = is_special ? kEscapedControls.find(c) : std::string_view::npos;
        if (is_special) out += '\\';
        out += control == std::string_view::npos ? c : kEscapeLetters[control];
    }
}

}  // namespace

std::unique_ptr<FileWriter> make_csv_writer(const WriteRequest& request) {
    std::pmr::string header(&request.context);
    if (request.options.header != CopyOptions::Header::kNone)
        CsvPrinter(request, request.context).print_header(request.names, header);
    return make_text_writer(request, {std::string(header)}, [request](Context& context) {
        return std::make_unique<CsvPrinter>(request, context);
    });
}

}  // namespace sortie::engine
