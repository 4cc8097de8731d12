# Installs the headers, the kernels and the files that find_package(netemb) reads.

include(CMakePackageConfigHelpers)
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/netemb)

install(TARGETS netemb EXPORT netembTargets)
install(DIRECTORY cpp/include/netemb TYPE INCLUDE)
install(EXPORT netembTargets NAMESPACE netemb:: DESTINATION ${config_dir})
write_basic_package_version_file(netembConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/netembConfig.cmake ${PROJECT_BINARY_DIR}/netembConfigVersion.cmake
  DESTINATION ${config_dir})
if(NETEMB_BUILD_CLI)
  install(TARGETS netemb_cli)
endif()
