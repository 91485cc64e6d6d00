# cmake --install: the headers, both libraries, a CMake package and pkg-config files.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sortie)
install(DIRECTORY include/sortie TYPE INCLUDE)
install(TARGETS sortie_shared sortie_static EXPORT sortie)
install(EXPORT sortie NAMESPACE sortie:: FILE sortie-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(sortie-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/sortie-config-version.cmake DESTINATION ${package_folder})

# Relative to the file itself, so that it holds under whatever prefix it is installed.
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN sortie_static_needs " " pc_static_needs)
foreach(module sortie sortie-shared)
    configure_file(${CMAKE_CURRENT_LIST_DIR}/${module}.pc.in ${module}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
