# The extension of the Python package. pip runs this, as ../pyproject.toml tells it to.

cmake_minimum_required(VERSION 3.25)
project(sortie_python LANGUAGES C CXX)

option(SORTIE_USE_INSTALLED "Link an installed sortie, and do not compile the engine" OFF)
option(SORTIE_WARNINGS "Compile the extension with warnings as errors" OFF)

if(SORTIE_USE_INSTALLED)
    find_package(sortie 1 REQUIRED)
else()
    add_subdirectory(.. engine EXCLUDE_FROM_ALL)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind 2.4 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_native PRIVATE sortie::static)
# Another copy of sortie in the process must not be mistaken for this one.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_native PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 INSTALL_RPATH_USE_LINK_PATH ON)
if(SORTIE_WARNINGS)
    target_compile_options(_native PRIVATE -Wall -Wextra -Wconversion -Werror)
endif()

install(TARGETS _native LIBRARY DESTINATION sortie)
