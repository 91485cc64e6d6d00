"""Exact percentiles of a Parquet file that is larger than the memory limit, through sortie's C API.

Usage: parquet_percentiles.py LIBSORTIE FILE GROUP_COLUMN VALUE_COLUMN
"""

import ctypes
import sys

import pyarrow as pa
import pyarrow.parquet as pq

Handle = ctypes.c_void_p
ArrowArrayStream = ctypes.c_void_p * 5


class Sortie:
    """A connection to a temporary database. Tables go in and come out as Arrow streams."""

    def __init__(self, library: str, memory_limit: str) -> None:
        self.c = ctypes.CDLL(library)
        self.c.sortie_error_message.restype = ctypes.c_char_p
        database, self.connection = Handle(), Handle()
        options = (ctypes.c_char_p * 3)(b"memory_limit", memory_limit.encode(), None)
        self.call("open", None, options, ctypes.byref(database))
        self.call("connect", database, ctypes.byref(self.connection))
        self.c.sortie_database_free(database)  # the connection keeps it open

    def call(self, name: str, *arguments: object) -> None:
        function = self.c[f"sortie_{name}"]
        function.restype = Handle
        if error := Handle(function(*arguments)):
            message = self.c.sortie_error_message(error).decode()
            self.c.sortie_error_free(error)
            raise RuntimeError(message)

    def register(self, name: str, batches: pa.RecordBatchReader, rows: int = 0) -> None:
        stream = ArrowArrayStream()
        batches._export_to_c(ctypes.addressof(stream))
        self.call("import_arrow", self.connection, name.encode(), stream, ctypes.c_uint64(rows))

    def query(self, sql: str) -> pa.RecordBatchReader:
        result, stream = Handle(), ArrowArrayStream()
        self.call("query", self.connection, sql.encode(), None, ctypes.c_size_t(0), ctypes.byref(result))
        self.call("export_arrow", result, stream)
        return pa.RecordBatchReader._import_from_c(ctypes.addressof(stream))

    def close(self) -> None:
        self.c.sortie_connection_free(self.connection)


def percentiles(sortie: Sortie, path: str, group: str, value: str) -> pa.Table:
    file = pq.ParquetFile(path)
    schema = pa.schema([file.schema_arrow.field(name) for name in (group, value)])
    batches = pa.RecordBatchReader.from_batches(schema, file.iter_batches(columns=[group, value]))
    sortie.register("measurements", batches, file.metadata.num_rows)
    return sortie.query("""
        SELECT name, percentile_cont(ARRAY[0.5, 0.95, 0.99]) WITHIN GROUP (ORDER BY value) AS percentiles
        FROM measurements AS m(name, value) GROUP BY name ORDER BY name""").read_all()


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    engine = Sortie(sys.argv[1], "16MB")
    for row in percentiles(engine, *sys.argv[2:]).to_pylist():
        print(row["name"], *row["percentiles"], sep="\t")
    engine.close()
