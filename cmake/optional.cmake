# The optional libraries. Without one, its features fail with 0A000 and every stored value still reads.
# Each is used by one source file, which the option's name is defined for.

macro(sortie_optional name description found source)
    if("${found}" MATCHES "^$|NOTFOUND$")
        option(${name} ${description} OFF)
    else()
        option(${name} ${description} ON)
    endif()
    if(${name})
        set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS ${name} SKIP_PRECOMPILE_HEADERS ON)
    endif()
endmacro()

macro(sortie_optional_modules name description source)
    pkg_check_modules(${name}_MODULES QUIET ${ARGN})
    sortie_optional(${name} ${description} "${${name}_MODULES_FOUND}" ${source})
    if(${name})
        list(APPEND sortie_modules ${ARGN})
    endif()
endmacro()

sortie_optional_modules(SORTIE_ICU "Collations other than the order of the bytes" types/collator.cpp icu-i18n icu-uc)
sortie_optional_modules(SORTIE_RE2 "Regular expressions" types/regex.cpp re2)
sortie_optional_modules(SORTIE_SIMDJSON "Reading JSON" types/json_parser.cpp simdjson)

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
