# A project of its own: copy this folder anywhere. It uses an installed sortie, or fetches one
# if given -DSORTIE_GIT_URL=...
cmake_minimum_required(VERSION 3.25)
project(latency LANGUAGES CXX)

if(SORTIE_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(sortie GIT_REPOSITORY ${SORTIE_GIT_URL} GIT_TAG HEAD)
    FetchContent_MakeAvailable(sortie)
elseif(NOT TARGET sortie::sortie)
    find_package(sortie 1 REQUIRED)
endif()

foreach(example latency align)
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE sortie::sortie)
endforeach()
