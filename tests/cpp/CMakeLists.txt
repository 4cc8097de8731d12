find_package(doctest 2.4 QUIET)
if(NOT doctest_FOUND)
  include(FetchContent)
  FetchContent_Declare(doctest
    GIT_REPOSITORY https://github.com/doctest/doctest.git GIT_TAG v2.4.12 GIT_SHALLOW ON)
  FetchContent_MakeAvailable(doctest)
endif()

add_library(netemb_test_main STATIC main.cpp)
target_link_libraries(netemb_test_main PUBLIC netemb doctest::doctest)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE -O1)  # compiles in half the time
  target_link_libraries(${name} PRIVATE netemb_test_main)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
