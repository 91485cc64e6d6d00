# The libraries that applications link. They show the public headers and nothing else.

include(GNUInstallDirs)

add_library(sortie_static STATIC ${sortie_objects})
add_library(sortie_shared SHARED ${sortie_objects})

# What the static library needs after it. A C compiler adds no C++ runtime by itself.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM cxx_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
list(TRANSFORM cxx_runtime PREPEND -l)
set(sortie_static_needs ${SORTIE_SYSTEM_LDFLAGS} -lfmt -lpthread ${cxx_runtime})

foreach(kind static shared)
    set_target_properties(sortie_${kind} PROPERTIES OUTPUT_NAME sortie)
    # A project in C alone knows no C++ features.
    target_compile_features(sortie_${kind} INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
    target_include_directories(sortie_${kind} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_link_libraries(sortie_${kind} PRIVATE
        "$<BUILD_INTERFACE:fmt::fmt;PkgConfig::SORTIE_SYSTEM;Threads::Threads>")
endforeach()

target_link_libraries(sortie_static INTERFACE "$<BUILD_INTERFACE:${cxx_runtime}>")
foreach(flag ${sortie_static_needs})
    target_link_libraries(sortie_static INTERFACE $<INSTALL_INTERFACE:${flag}>)
endforeach()

set_target_properties(sortie_static PROPERTIES EXPORT_NAME static)
set_target_properties(sortie_shared PROPERTIES
    EXPORT_NAME sortie VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_link_options(sortie_shared PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map LINKER:--gc-sections)
include(CheckLinkerFlag)
check_linker_flag(CXX LINKER:--fatal-warnings,-z,pack-relative-relocs SORTIE_PACKS_RELOCATIONS)
target_link_options(sortie_shared PRIVATE $<$<BOOL:${SORTIE_PACKS_RELOCATIONS}>:LINKER:-z,pack-relative-relocs>)

# Built inside another project, sortie::sortie follows that project's choice of linking.
add_library(sortie::static ALIAS sortie_static)
if(BUILD_SHARED_LIBS)
    add_library(sortie::sortie ALIAS sortie_shared)
else()
    add_library(sortie::sortie ALIAS sortie_static)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(sortie_static sortie_shared PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
