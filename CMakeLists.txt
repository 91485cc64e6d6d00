cmake_minimum_required(VERSION 3.25)
project(sortie VERSION 1.1.0 LANGUAGES C CXX)

option(SORTIE_DEVELOPER "Build the shell, tests and benchmarks, with warnings as errors" ${PROJECT_IS_TOP_LEVEL})

find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)

set(sortie_modules liburing libhwy-contrib libhwy libxxhash libutf8proc)
include(cmake/optional.cmake)
pkg_check_modules(SORTIE_SYSTEM REQUIRED IMPORTED_TARGET ${sortie_modules})
target_link_libraries(PkgConfig::SORTIE_SYSTEM INTERFACE ${sortie_plain_libraries})
list(APPEND SORTIE_SYSTEM_LDFLAGS ${sortie_plain_libraries})

if(SORTIE_DEVELOPER)
    add_compile_options(-Wall -Wextra -Wconversion -Werror -Wno-missing-field-initializers)
    # g++ 12 guesses wrongly about the insides of std::optional and std::string.
    add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()

# What every layer is compiled with.
add_library(sortie_options INTERFACE)
target_compile_features(sortie_options INTERFACE cxx_std_20)
target_include_directories(sortie_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(sortie_options INTERFACE Boost::headers fmt::fmt PkgConfig::SORTIE_SYSTEM Threads::Threads)

include(cmake/cold_sources.cmake)

set(sortie_layers memory types storage formats planner executor session api cold)
set(sortie_objects)
foreach(layer ${sortie_layers})
    if(layer STREQUAL cold)
        set(sources ${cold_sources})
    else()
        file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
        list(REMOVE_ITEM sources ${cold_sources})
    endif()
    add_library(sortie_${layer} OBJECT ${sources})
    target_link_libraries(sortie_${layer} PRIVATE sortie_options)
    set_target_properties(sortie_${layer} PROPERTIES
        POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    # Padding before each branch's target, and unwinding tables for the cold half of each function, buy no speed.
    target_compile_options(sortie_${layer} PRIVATE -ffunction-sections
        "$<$<CXX_COMPILER_ID:GNU>:-falign-jumps=1;-fno-reorder-blocks-and-partition>")
    # A project that names no build type still gets a fast engine.
    target_compile_options(sortie_${layer} PRIVATE "$<$<CONFIG:>:-O2;-DNDEBUG>")
    if(NOT PROJECT_IS_TOP_LEVEL)
        set_target_properties(sortie_${layer} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24)
    endif()
    list(APPEND sortie_objects $<TARGET_OBJECTS:sortie_${layer}>)
endforeach()

include(cmake/precompile.cmake)
list(TRANSFORM sortie_layers PREPEND sortie_)
sortie_precompile(${sortie_layers})

# These take microseconds, and are over a third of the code.
foreach(small sortie_planner sortie_cold)
    target_compile_options(${small} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Os>)
    # But g++ would then call even the constructor of a string_view.
    target_compile_options(${small} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=max-inline-insns-size=5>)
    # g++ 12 takes a small vector's own room for all that it may ever have.
    target_compile_options(${small} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>)
endforeach()

# Only some builds of xxHash can choose their instructions at run time, whichever headers are installed.
include(CheckSymbolExists)
block()
    set(CMAKE_REQUIRED_LIBRARIES PkgConfig::SORTIE_SYSTEM)
    check_symbol_exists(XXH3_64bits_dispatch xxh_x86dispatch.h SORTIE_XXHASH_DISPATCH)
endblock()
set_source_files_properties(storage/buffer/page_file.cpp PROPERTIES
    COMPILE_DEFINITIONS $<$<BOOL:${SORTIE_XXHASH_DISPATCH}>:SORTIE_XXHASH_DISPATCH> SKIP_PRECOMPILE_HEADERS ON)

target_compile_definitions(sortie_api PRIVATE SORTIE_VERSION="${PROJECT_VERSION}")

include(cmake/library.cmake)
if(PROJECT_IS_TOP_LEVEL)
    include(cmake/package.cmake)
endif()

if(SORTIE_DEVELOPER)
    # The engine with its internals visible, for tests and benchmarks.
    add_library(sortie_engine STATIC ${sortie_objects})
    target_link_libraries(sortie_engine PUBLIC sortie_options)

    enable_testing()
    add_subdirectory(benchmarks)
    add_subdirectory(examples/embed)
    add_subdirectory(examples/repl)
    add_subdirectory(tests)
endif()
