# A project that knows no C++. It uses an installed sortie, or builds one if given -DSORTIE_SOURCE=...
cmake_minimum_required(VERSION 3.25)
project(c_project LANGUAGES C)

if(SORTIE_SOURCE)
    add_subdirectory(${SORTIE_SOURCE} sortie)
else()
    find_package(sortie 1 REQUIRED)
endif()

foreach(library sortie static)
    add_executable(with_${library} ../c_test.c)
    target_link_libraries(with_${library} PRIVATE sortie::${library})
endforeach()
