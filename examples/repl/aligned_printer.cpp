// The aligned format needs its columns' widths before it can print a row. It measures the first
// part of a result, and then streams: a later value that is wider widens its column from there on.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "examples/repl/display_text.hpp"
#include "examples/repl/table_printer.hpp"

namespace repl {
namespace {

class AlignedPrinter final : public TablePrinter {
public:
    AlignedPrinter(const TableLayout& layout, const PrintOptions& options, Output& out)
        : layout_(layout), options_(options), out_(out) {
        for (const Heading& heading : layout.headings) {
            const std::size_t width = width_of(names_.emplace_back(display_lines(heading.name)));
            name_width_ = std::max(name_width_, width);
            widths_.push_back(options.expanded ? 0 : width);
        }
    }

    void add_row(std::span<const std::string_view> cells) override {
        std::vector<Cell>& row = held_.emplace_back();
        row.reserve(cells.size());
        for (const std::string_view cell : cells) {
            std::size_t& width = widths_[row.size()];
            width = std::max(width, width_of(row.emplace_back(display_lines(cell))));
            bytes_seen_ += cell.size() + kBytesPerCell;
        }
        bytes_seen_ += kBytesPerCell;
        if (bytes_seen_ > kMostBytesHeld) print_held();
    }

    void finish() override {
        print_held();
        if (!options_.expanded || rows_ == 0 || layout_.footer) out_ << footer_text(layout_, options_, rows_);
        out_ << '\n';
    }

private:
    using Cell = std::vector<DisplayLine>;
    static constexpr std::size_t kMostBytesHeld = 4 << 20;
    static constexpr std::size_t kBytesPerCell = sizeof(Cell) + sizeof(DisplayLine);

    static std::size_t width_of(const Cell& cell) {
        return std::ranges::max_element(cell, {}, &DisplayLine::width)->width;
    }

    void print_held() {
        if (rows_ == 0 && options_.expands_if_wide && !held_.empty()) expand_if_wide();
        if (rows_ == 0 && !options_.tuples_only) print_header();
        for (const std::vector<Cell>& row : held_) {
            ++rows_;
            options_.expanded ? print_record(row) : print_row(row, false);
            out_.flush_if_full();
        }
        held_.clear();
    }

    void expand_if_wide() {
        const std::size_t room = out_.screen().columns;
        if (room == 0 || std::accumulate(widths_.begin(), widths_.end(), 3 * widths_.size()) <= room + 1)
            return;
        options_.expanded = true;
        std::ranges::fill(widths_, 0);
        for (const std::vector<Cell>& row : held_) {
            for (std::size_t i = 0; i < row.size(); ++i) widths_[i] = std::max(widths_[i], width_of(row[i]));
        }
    }

    void print_header() {
        std::string rule;
        for (const std::size_t width : widths_)
            rule += (rule.empty() ? "" : "+") + std::string(width + 2, '-');
        if (!layout_.title.empty()) {
            const DisplayLine title = display_lines(layout_.title).front();
            if (!options_.expanded && title.width < rule.size())
                out_.repeat(' ', (rule.size() - title.width) / 2);
            out_ << title.text << '\n';
        }
        if (options_.expanded) return;
        print_row(names_, true);
        out_ << (rule.empty() ? "--" : rule) << '\n';
    }

    void print_row(const std::vector<Cell>& row, bool is_header) {
        std::size_t height = 0;
        for (const Cell& cell : row) height = std::max(height, cell.size());
        for (std::size_t line = 0; line < height; ++line) {
            for (std::size_t column = 0; column < row.size(); ++column) {
                const Cell& cell = row[column];
                const bool has_line = line < cell.size();
                const bool continues = line + 1 < cell.size();
                const std::size_t gap = widths_[column] - (has_line ? cell[line].width : 0);
                const std::size_t before = is_header                                        ? gap / 2
                                           : has_line && layout_.headings[column].is_number ? gap
                                                                                            : 0;
                out_ << (column == 0 ? " " : "| ");
                out_.repeat(' ', before);
                if (has_line) out_ << cell[line].text;
                if (!is_header && !continues && column + 1 == row.size()) break;
                out_.repeat(' ', gap - before);
                out_ << (continues ? '+' : ' ');
            }
            out_ << '\n';
        }
    }

    void print_record(const std::vector<Cell>& row) {
        if (row.empty()) return;
        const std::size_t value_width = std::ranges::max(widths_);
        std::string rule = std::string(name_width_ + 1, '-') + '+' + std::string(value_width + 1, '-');
        const std::string label = options_.tuples_only ? "" : fmt::format("-[ RECORD {} ]", rows_);
        if (!options_.tuples_only || rows_ > 1) out_ << rule.replace(0, label.size(), label) << '\n';
        for (std::size_t column = 0; column < row.size(); ++column) {
            const Cell& name = names_[column];
            const Cell& value = row[column];
            for (std::size_t line = 0; line < std::max(name.size(), value.size()); ++line) {
                if (line < name.size()) out_ << name[line].text;
                out_.repeat(' ', name_width_ - (line < name.size() ? name[line].width : 0));
                out_ << (line + 1 < name.size() ? "+|" : " |");
                if (line < value.size()) out_ << ' ' << value[line].text;
                if (line + 1 < value.size()) out_ << std::string(value_width - value[line].width, ' ') << '+';
                out_ << '\n';
            }
        }
    }

    const TableLayout& layout_;
    PrintOptions options_;
    Output& out_;
    std::vector<Cell> names_;
    std::vector<std::size_t> widths_;
    /// Of the widest name. When expanded, the names have a column of their own.
    std::size_t name_width_ = 0;
    std::vector<std::vector<Cell>> held_;
    std::size_t bytes_seen_ = 0;
    std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<TablePrinter> make_aligned_printer(const TableLayout& layout, const PrintOptions& options,
                                                   Output& out) {
    return std::make_unique<AlignedPrinter>(layout, options, out);
}

}  // namespace repl
