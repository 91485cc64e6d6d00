# What runs once for a statement or a file, and never for each row. It is compiled for size, as one more layer.
file(GLOB cold_sources CONFIGURE_DEPENDS
    types/aggregate_signature.cpp types/functions/resolution.cpp types/regex_syntax.cpp

    storage/catalog/catalog_store.cpp storage/catalog/description.cpp storage/catalog/footprint.cpp
    storage/io/replacement_file.cpp storage/io/system_files.cpp
    storage/table/backup.cpp storage/table/dependencies.cpp storage/table/space_usage.cpp

    formats/file_format.cpp formats/scan_log.cpp formats/csv/csv_format.cpp formats/csv/csv_head.cpp
    formats/csv/csv_layout.cpp formats/files/file_list.cpp formats/files/file_set.cpp formats/files/folder_keys.cpp
    formats/files/statement_files.cpp formats/parquet/footer*.cpp formats/parquet/schema.cpp

    session/compiled_statement.cpp session/instance.cpp session/machine.cpp session/named_statements.cpp
    session/partition_check.cpp session/settings.cpp session/explain/*.cpp session/host/host_objects.cpp
    session/commands/creation.cpp session/commands/definitions.cpp session/commands/drop.cpp
    session/commands/explanation.cpp session/commands/schema_change.cpp session/commands/storage_listing.cpp
    session/commands/vacuum.cpp

    api/table_listing.cpp api/arrow/arrow_type.cpp api/arrow/stream_source.cpp
    api/c/arrow.cpp api/c/database.cpp api/c/listings.cpp)
