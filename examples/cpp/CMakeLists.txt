cmake_minimum_required(VERSION 3.18)
project(embed LANGUAGES CXX)

find_package(netemb REQUIRED)  # or add_subdirectory(path/to/netemb netemb)
add_executable(embed embed.cpp)
target_link_libraries(embed PRIVATE netemb::netemb)
