#pragma once

// Descriptions as C's structs, together with what those point into.

#include <deque>

#include "sortie/connection.hpp"
#include "sortie/sortie.h"

namespace sortie::c {

struct ColumnListing {
    explicit ColumnListing(std::vector<Column> described);
    ColumnListing(const ColumnListing&) = delete;

    std::vector<Column> owned;
    std::vector<sortie_column> columns;
};

class TableListing : public sortie_tables {
public:
    explicit TableListing(std::vector<TableInfo> described);
    TableListing(const TableListing&) = delete;

private:
    std::vector<TableInfo> owned_;
    std::vector<sortie_table> tables_;
    std::deque<ColumnListing> columns_;
    std::deque<std::vector<sortie_index>> indexes_;
    std::deque<std::vector<const char*>> keys_;
};

}  // namespace sortie::c
