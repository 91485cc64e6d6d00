#include "examples/repl/table_printer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "examples/repl/sql_text.hpp"

namespace repl {
namespace {

/// The unaligned and CSV formats.
class SeparatedPrinter final : public TablePrinter {
public:
    SeparatedPrinter(const TableLayout& layout, const PrintOptions& options, Output& out)
        : layout_(layout),
          options_(options),
          out_(out),
          is_csv_(options.format == PrintOptions::Format::kCsv),
          separator_(is_csv_ ? std::string(1, options.csv_separator) : options.field_separator) {
        if (options.tuples_only) return;
        if (!is_csv_ && !layout.title.empty()) out << layout.title << '\n';
        std::vector<std::string_view> names;
        names.reserve(layout.headings.size());
        for (const Heading& heading : layout.headings) names.push_back(heading.name);
        if (!options.expanded) print_line(names);
    }

    void add_row(std::span<const std::string_view> cells) override {
        if (options_.expanded) {
            if (rows_ > 0 && !is_csv_) out_ << '\n';
            for (std::size_t i = 0; i < cells.size(); ++i)
                print_line(std::array<std::string_view, 2>{layout_.headings[i].name, cells[i]});
        } else if (!cells.empty()) {
            print_line(cells);
        }
        ++rows_;
        out_.flush_if_full();
    }

    void finish() override {
        if (!is_csv_ && !options_.expanded) out_ << footer_text(layout_, options_, rows_);
    }

private:
    void print_line(std::span<const std::string_view> cells) {
        for (const std::string_view& cell : cells) {
            if (&cell != cells.data()) out_ << separator_;
            if (is_csv_ && needs_quotes(cell)) {
                out_ << in_quotes(cell, '"');
            } else {
                out_ << cell;
            }
        }
        out_ << '\n';
    }

    bool needs_quotes(std::string_view cell) const {
        const char separator = options_.csv_separator;
        return cell == "\\." || std::ranges::any_of(cell, [&](char c) {
                   return c == separator || c == '"' || c == '\n' || c == '\r';
               });
    }

    const TableLayout& layout_;
    const PrintOptions& options_;
    Output& out_;
    bool is_csv_;
    std::string separator_;
    std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<TablePrinter> make_printer(const TableLayout& layout, const PrintOptions& options,
                                           Output& out) {
    if (options.format == PrintOptions::Format::kAligned) return make_aligned_printer(layout, options, out);
    if (options.format == PrintOptions::Format::kJson) return make_json_printer(layout, options, out);
    if (options.format == PrintOptions::Format::kMarkdown) return make_markdown_printer(layout, out);
    return std::make_unique<SeparatedPrinter>(layout, options, out);
}

std::string footer_text(const TableLayout& layout, const PrintOptions& options, std::size_t rows) {
    if (options.tuples_only) return "";
    return layout.footer.value_or(options.footer ? fmt::format("({} row{})\n", rows, rows == 1 ? "" : "s")
                                                 : "");
}

}  // namespace repl
