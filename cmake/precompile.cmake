# A build that compiles file by file spends most of its time in other people's headers, so it parses them once.
# A unity build shares them already.
function(sortie_precompile first)
    if(CMAKE_UNITY_BUILD OR NOT SORTIE_DEVELOPER)
        return()
    endif()
    target_precompile_headers(${first} PRIVATE
        <algorithm> <array> <atomic> <charconv> <chrono> <cmath> <condition_variable> <deque> <functional> <map>
        <memory> <memory_resource> <mutex> <optional> <set> <span> <string> <thread> <variant> <vector>
        <boost/container/small_vector.hpp> <boost/container/static_vector.hpp> <fmt/format.h>)
    foreach(target ${ARGN})
        target_precompile_headers(${target} REUSE_FROM ${first})
    endforeach()
endfunction()
