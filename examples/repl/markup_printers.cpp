// The JSON and Markdown formats. Whatever a text holds, it stays text in both.

#include <fmt/format.h>

#include <cctype>

#include "examples/repl/display_text.hpp"
#include "examples/repl/sql_text.hpp"
#include "examples/repl/table_printer.hpp"

namespace repl {
namespace {

class JsonTablePrinter final : public TablePrinter {
public:
    JsonTablePrinter(const TableLayout& layout, const PrintOptions& options, Output& out)
        : layout_(layout), null_(options.null.data()), out_(out) {}

    void add_row(std::span<const std::string_view> cells) override {
        out_ << (std::exchange(has_rows_, true) ? ",\n {" : "[{");
        for (std::size_t i = 0; i < cells.size(); ++i) {
            if (i > 0) out_ << ',';
            print_string(layout_.headings[i].name);
            out_ << ':';
            print_value(cells[i], layout_.headings[i]);
        }
        out_ << '}';
        out_.flush_if_full();
    }

    void finish() override { out_ << (has_rows_ ? "]\n" : "[]\n"); }

private:
    void print_value(std::string_view cell, const Heading& heading) {
        if (cell.data() == null_) {
            out_ << "null";
        } else if (heading.is_array) {
            print_array(cell, heading);
        } else {
            print_scalar(cell, heading);
        }
    }

    /// From its text, such as {1,NULL} or {"a \"b\"",c}.
    void print_array(std::string_view text, const Heading& heading) {
        out_ << '[';
        for (std::size_t at = 1; at + 1 < text.size(); ++at) {
            if (at > 1) out_ << ',';
            const bool is_quoted = text[at] == '"';
            std::string element;
            for (at += is_quoted; at + 1 < text.size() && text[at] != (is_quoted ? '"' : ','); ++at)
                element += text[at += text[at] == '\\'];
            at += is_quoted;
            if (is_quoted || element != "NULL") {
                print_scalar(element, heading);
            } else {
                out_ << "null";
            }
        }
        out_ << ']';
    }

    void print_scalar(std::string_view cell, const Heading& heading) {
        if (heading.is_boolean) {
            out_ << (cell == "t" ? "true" : "false");
        } else if (heading.is_json ||
                   (heading.is_number && !cell.empty() && std::isdigit(cell.back()) != 0)) {
            out_ << cell;
        } else {
            print_string(cell);  // also NaN and Infinity, which are no numbers in JSON
        }
    }

    void print_string(std::string_view text) {
        out_ << '"';
        for (const char c : text) {
            if (c == '\n') {
                out_ << "\\n";
            } else if (const auto byte = static_cast<unsigned char>(c); byte < ' ' || byte == 0x7F) {
                out_ << fmt::format("\\u{:04x}", byte);
            } else {
                out_ << (c == '"' || c == '\\' ? "\\" : "") << c;
            }
        }
        out_ << '"';
    }

    const TableLayout& layout_;
    const char* null_;
    Output& out_;
    bool has_rows_ = false;
};

class MarkdownPrinter final : public TablePrinter {
public:
    MarkdownPrinter(const TableLayout& layout, Output& out) : out_(out) {
        for (const Heading& heading : layout.headings) print_cell(heading.name);
        out_ << "|\n";
        for (const Heading& heading : layout.headings) out_ << (heading.is_number ? "| ---: " : "| --- ");
        out_ << "|\n";
    }

    void add_row(std::span<const std::string_view> cells) override {
        for (const std::string_view cell : cells) print_cell(cell);
        out_ << "|\n";
        out_.flush_if_full();
    }

    void finish() override { out_ << '\n'; }

private:
    void print_cell(std::string_view cell) {
        constexpr std::string_view kMarkup = "\\`*_[]<>|~&$";
        const std::string text = without_controls(cell);
        const auto is_in_word = [&](std::size_t at) {
            return at < text.size() && text[at] != '_' && is_name_letter(text[at]) && text[at] > 0;
        };
        out_ << "| ";
        for (std::size_t i = 0; i < text.size(); ++i) {
            const bool joins_words = text[i] == '_' && is_in_word(i - 1) && is_in_word(i + 1);
            if (kMarkup.find(text[i]) != std::string_view::npos && !joins_words) out_ << '\\';
            text[i] == '\n' ? out_ << "<br>" : out_ << text[i];
        }
        out_ << ' ';
    }

    Output& out_;
};

}  // namespace

std::unique_ptr<TablePrinter> make_json_printer(const TableLayout& layout, const PrintOptions& options,
                                                Output& out) {
    return std::make_unique<JsonTablePrinter>(layout, options, out);
}

std::unique_ptr<TablePrinter> make_markdown_printer(const TableLayout& layout, Output& out) {
    return std::make_unique<MarkdownPrinter>(layout, out);
}

}  // namespace repl
