// What a leaf of the schema is in SQL, and how its stored values become that.
#pragma once

#include "formats/parquet/value_decoder.hpp"
#include "memory/generation_context.hpp"
#include "types/vector.hpp"

namespace sortie::engine::parquet {

/// Nothing if no type of ours can stand for it.
std::optional<Type> sql_type_of(const SchemaElement& leaf);

/// Sets the first `count` values of `out`, which has the leaf's type. Bytes point where the stored ones do,
/// or into `arena`. Throws for a value that the type does not have.
void convert(const SchemaElement& leaf, StoredValues& stored, std::size_t count, Vector& out,
             GenerationContext& arena);

}  // namespace sortie::engine::parquet
