"""Just enough of the C interface for Arrow streams."""

import ctypes

import pyarrow as pa

Handle = ctypes.c_void_p
ArrowArrayStream = ctypes.c_void_p * 5
NUMBERS, FLOATS = 1, 2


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

    def register(self, name: str, batches: pa.RecordBatchReader | pa.ChunkedArray) -> None:
        capsule = batches.__arrow_c_stream__()
        ctypes.pythonapi.PyCapsule_GetPointer.restype = Handle
        stream = Handle(ctypes.pythonapi.PyCapsule_GetPointer(ctypes.py_object(capsule), b"arrow_array_stream"))
        self.call("import_arrow", self.connection, name.encode(), stream, ctypes.c_uint64(0))

    def query(self, sql: str, types: int | None = None) -> pa.RecordBatchReader:
        result, stream = Handle(), ArrowArrayStream()
        self.call("query", self.connection, sql.encode(), None, ctypes.c_size_t(0), ctypes.byref(result))
        if types is None:
            self.call("export_arrow", result, stream)
        else:
            self.call("export_arrow_as", result, types, stream)
        return pa.RecordBatchReader._import_from_c(ctypes.addressof(stream))

    def close(self) -> None:
        self.c.sortie_connection_free(self.connection)
