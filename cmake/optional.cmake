# The optional libraries. Without one, its features fail with 0A000 and every stored value still reads.
# An option's name is defined only for the source files that use it.

macro(sortie_optional name description found source)
    if("${found}" MATCHES "^$|NOTFOUND$")
        option(${name} ${description} OFF)
    else()
        option(${name} ${description} ON)
    endif()
    if(${name})
        set_property(SOURCE ${source} APPEND PROPERTY COMPILE_DEFINITIONS ${name})
        set_property(SOURCE ${source} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
    endif()
endmacro()

macro(sortie_optional_modules name description source)
    pkg_check_modules(${name}_MODULES QUIET ${ARGN})
    sortie_optional(${name} ${description} "${${name}_MODULES_FOUND}" "${source}")
    if(${name})
        list(APPEND sortie_modules ${ARGN})
    endif()
endmacro()

sortie_optional_modules(SORTIE_ICU "Collations other than the order of the bytes" types/collator.cpp icu-i18n icu-uc)
sortie_optional_modules(SORTIE_RE2 "Regular expressions" types/regex.cpp re2)
sortie_optional_modules(SORTIE_SIMDJSON "Reading JSON" types/json_parser.cpp simdjson)

# The codecs of whole files, and of Parquet's pages.
file(GLOB_RECURSE codec_sources CONFIGURE_DEPENDS formats/*_stream.cpp formats/*codec*.cpp)
sortie_optional_modules(SORTIE_ZLIB "gzip" "${codec_sources}" zlib)
sortie_optional_modules(SORTIE_ZSTD "zstd" "${codec_sources}" libzstd)
sortie_optional_modules(SORTIE_SNAPPY "Snappy, in Parquet files" "${codec_sources}" snappy)
sortie_optional_modules(SORTIE_LZ4 "LZ4, in Parquet files" "${codec_sources}" liblz4)

# cctz has no pkg-config file.
find_library(SORTIE_CCTZ_LIBRARY cctz)
find_path(SORTIE_CCTZ_HEADERS cctz/time_zone.h)
sortie_optional(SORTIE_CCTZ "Named time zones" "${SORTIE_CCTZ_HEADERS}" types/tzdata.cpp)
set(sortie_plain_libraries)
if(SORTIE_CCTZ)
    cmake_path(GET SORTIE_CCTZ_LIBRARY PARENT_PATH cctz_folder)
    set(sortie_plain_libraries -L${cctz_folder} -lcctz)
    include_directories(SYSTEM ${SORTIE_CCTZ_HEADERS})
endif()
