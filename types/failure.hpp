#pragma once

// How the engine reports a user's error. A broken invariant is an assert instead.

#include <fmt/format.h>
#include <string_view>

#include "sortie/error.hpp"

namespace sortie::engine {

/// PostgreSQL's error codes, under its names for them.
namespace sqlstate {
using Code = std::string_view;
inline constexpr Code kTransactionResolutionUnknown = "08007";
inline constexpr Code kFeatureNotSupported = "0A000";
inline constexpr Code kCardinalityViolation = "21000";
inline constexpr Code kDataException = "22000";
inline constexpr Code kStringDataRightTruncation = "22001";
inline constexpr Code kNumericValueOutOfRange = "22003";
inline constexpr Code kNullValueNotAllowed = "22004";
inline constexpr Code kInvalidDatetimeFormat = "22007";
inline constexpr Code kDatetimeFieldOverflow = "22008";
inline constexpr Code kInvalidTimeZoneDisplacement = "22009";
inline constexpr Code kInvalidUseOfEscapeCharacter = "2200C";
inline constexpr Code kSequenceGeneratorLimitExceeded = "2200H";
inline constexpr Code kSubstringError = "22011";
inline constexpr Code kDivisionByZero = "22012";
inline constexpr Code kInvalidPrecedingOrFollowingSize = "22013";
inline constexpr Code kInvalidArgumentForNtile = "22014";
inline constexpr Code kIntervalFieldOverflow = "22015";
inline constexpr Code kInvalidArgumentForNthValue = "22016";
inline constexpr Code kInvalidRegularExpression = "2201B";
inline constexpr Code kInvalidArgumentForLog = "2201E";
inline constexpr Code kInvalidArgumentForPower = "2201F";
inline constexpr Code kInvalidArgumentForWidthBucket = "2201G";
inline constexpr Code kInvalidRowCountInLimit = "2201W";
inline constexpr Code kInvalidRowCountInOffset = "2201X";
inline constexpr Code kCharacterNotInRepertoire = "22021";
inline constexpr Code kInvalidParameterValue = "22023";
inline constexpr Code kArraySubscriptError = "2202E";
inline constexpr Code kInvalidEscapeSequence = "22025";
inline constexpr Code kDuplicateJsonObjectKeyValue = "22030";
inline constexpr Code kInvalidTextRepresentation = "22P02";
inline constexpr Code kBadCopyFileFormat = "22P04";
inline constexpr Code kUntranslatableCharacter = "22P05";
inline constexpr Code kNotNullViolation = "23502";
inline constexpr Code kUniqueViolation = "23505";
inline constexpr Code kCheckViolation = "23514";
inline constexpr Code kActiveSqlTransaction = "25001";
inline constexpr Code kReadOnlySqlTransaction = "25006";
inline constexpr Code kNoActiveSqlTransaction = "25P01";
inline constexpr Code kInFailedSqlTransaction = "25P02";
inline constexpr Code kInvalidSqlStatementName = "26000";
inline constexpr Code kDependentObjectsStillExist = "2BP01";
inline constexpr Code kExternalRoutineException = "38000";
inline constexpr Code kInvalidSavepointSpecification = "3B001";
inline constexpr Code kInvalidSchemaName = "3F000";
inline constexpr Code kSerializationFailure = "40001";
inline constexpr Code kInsufficientPrivilege = "42501";
inline constexpr Code kSyntaxError = "42601";
inline constexpr Code kDuplicateColumn = "42701";
inline constexpr Code kAmbiguousColumn = "42702";
inline constexpr Code kUndefinedColumn = "42703";
inline constexpr Code kUndefinedObject = "42704";
inline constexpr Code kDuplicateObject = "42710";
inline constexpr Code kDuplicateAlias = "42712";
inline constexpr Code kAmbiguousFunction = "42725";
inline constexpr Code kGroupingError = "42803";
inline constexpr Code kDatatypeMismatch = "42804";
inline constexpr Code kWrongObjectType = "42809";
inline constexpr Code kCannotCoerce = "42846";
inline constexpr Code kUndefinedFunction = "42883";
inline constexpr Code kGeneratedAlways = "428C9";
inline constexpr Code kUndefinedTable = "42P01";
inline constexpr Code kUndefinedParameter = "42P02";
inline constexpr Code kDuplicatePreparedStatement = "42P05";
inline constexpr Code kDuplicateTable = "42P07";
inline constexpr Code kInvalidColumnReference = "42P10";
inline constexpr Code kInvalidTableDefinition = "42P16";
inline constexpr Code kInvalidObjectDefinition = "42P17";
inline constexpr Code kIndeterminateDatatype = "42P18";
inline constexpr Code kInvalidRecursion = "42P19";
inline constexpr Code kWindowingError = "42P20";
inline constexpr Code kCollationMismatch = "42P21";
inline constexpr Code kIndeterminateCollation = "42P22";
inline constexpr Code kDiskFull = "53100";
inline constexpr Code kOutOfMemory = "53200";
inline constexpr Code kConfigurationLimitExceeded = "53400";
inline constexpr Code kProgramLimitExceeded = "54000";
inline constexpr Code kStatementTooComplex = "54001";
inline constexpr Code kTooManyColumns = "54011";
inline constexpr Code kTooManyArguments = "54023";
inline constexpr Code kObjectNotInPrerequisiteState = "55000";
inline constexpr Code kObjectInUse = "55006";
inline constexpr Code kLockNotAvailable = "55P03";
inline constexpr Code kQueryCanceled = "57014";
inline constexpr Code kIoError = "58030";
inline constexpr Code kUndefinedFile = "58P01";
inline constexpr Code kDuplicateFile = "58P02";
inline constexpr Code kDataCorrupted = "XX001";
}  // namespace sqlstate

[[noreturn]] void throw_error(sqlstate::Code code, std::optional<std::size_t> position,
                              fmt::string_view format, fmt::format_args args);

/// fmt 9 has only the conversion, and fmt 12 deprecates it.
fmt::string_view text_of_format(const auto& format) {
    if constexpr (requires { format.get(); }) {
        return format.get();
    } else {
        return format;
    }
}

template <class... Args>
[[noreturn]] void fail(sqlstate::Code code, fmt::format_string<const Args&...> format, const Args&... args) {
    throw_error(code, {}, text_of_format(format), fmt::make_format_args(args...));
}

/// `position` is a byte offset in the SQL text.
template <class... Args>
[[noreturn]] void fail_at(std::size_t position, sqlstate::Code code,
                          fmt::format_string<const Args&...> format, const Args&... args) {
    throw_error(code, position, text_of_format(format), fmt::make_format_args(args...));
}

/// Throws 0A000, for what PostgreSQL has and we lack.
[[noreturn]] inline void fail_unsupported(std::size_t position, std::string_view feature) {
    fail_at(position, sqlstate::kFeatureNotSupported, "{} is not supported", feature);
}

}  // namespace sortie::engine
