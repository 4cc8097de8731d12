# Finds the libraries netemb builds on: from PyPI under pip, from the system otherwise.

if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 2.12 CONFIG REQUIRED)
endif()

option(NETEMB_PYPI_HEADERS "Take Eigen, zlib and nlohmann-json from Python_EXECUTABLE's packages" OFF)
if(SKBUILD OR NETEMB_PYPI_HEADERS)
  function(netemb_search_distribution name folder)
    execute_process(
      COMMAND "${Python_EXECUTABLE}" -c
        "import importlib.metadata as m; print(m.distribution('${name}').locate_file('${folder}'))"
      OUTPUT_VARIABLE prefix OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(prefix)
      set(CMAKE_PREFIX_PATH "${prefix}" ${CMAKE_PREFIX_PATH} PARENT_SCOPE)
      set(CMAKE_LIBRARY_PATH "${prefix}/lib64" ${CMAKE_LIBRARY_PATH} PARENT_SCOPE)
    endif()
  endfunction()
  netemb_search_distribution(cmeel-eigen cmeel.prefix)
  netemb_search_distribution(cmeel-zlib cmeel.prefix)
  netemb_search_distribution(nlohmann-json nlohmann_json)

  # PyPI's package has the headers but no CMake config.
  find_path(NLOHMANN_INCLUDE_DIR nlohmann/json.hpp REQUIRED)
  add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)
  target_include_directories(nlohmann_json::nlohmann_json INTERFACE "${NLOHMANN_INCLUDE_DIR}")
else()
  find_package(nlohmann_json 3.11 REQUIRED)
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(ZLIB REQUIRED)
