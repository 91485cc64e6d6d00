// The writer of every format of text. A format only prints its records.
#pragma once

#include "formats/file_format.hpp"

namespace sortie::engine {

/// For one thread.
class RecordPrinter {
public:
    virtual ~RecordPrinter() = default;
    /// `out` holds the earlier records of the same piece.
    virtual void print(Batch& rows, std::pmr::string& out) = 0;
};

/// What stands around the records.
struct TextFrame {
    std::string opening = {};
    /// Between two pieces.
    std::string_view joint = {};
    std::string_view closing = {};
};

using PrinterMaker = std::function<std::unique_ptr<RecordPrinter>(Context& context)>;

std::unique_ptr<FileWriter> make_text_writer(const WriteRequest& request, TextFrame frame,
                                             PrinterMaker make_printer);

}  // namespace sortie::engine
