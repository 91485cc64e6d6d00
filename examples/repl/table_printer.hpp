#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "examples/repl/output.hpp"
#include "examples/repl/print_options.hpp"

namespace repl {

struct Heading {
    std::string name;
    bool is_number = false;
    bool is_boolean = false;
    bool is_json = false;
    /// Then the three above are about its elements.
    bool is_array = false;
};

struct TableLayout {
    std::vector<Heading> headings;
    std::string title;
    /// Replaces the count of rows.
    std::optional<std::string> footer;
};

/// Prints one table row by row.
class TablePrinter {
public:
    virtual ~TablePrinter() = default;
    /// A NULL is a view of the options' own text for one.
    virtual void add_row(std::span<const std::string_view> cells) = 0;
    virtual void finish() = 0;
};

/// The arguments must outlive the printer.
std::unique_ptr<TablePrinter> make_aligned_printer(const TableLayout& layout, const PrintOptions& options,
                                                   Output& out);
std::unique_ptr<TablePrinter> make_json_printer(const TableLayout& layout, const PrintOptions& options,
                                                Output& out);
std::unique_ptr<TablePrinter> make_markdown_printer(const TableLayout& layout, Output& out);
std::unique_ptr<TablePrinter> make_printer(const TableLayout& layout, const PrintOptions& options,
                                           Output& out);

/// The lines below a table; none if the options switch them off.
std::string footer_text(const TableLayout& layout, const PrintOptions& options, std::size_t rows);

}  // namespace repl
