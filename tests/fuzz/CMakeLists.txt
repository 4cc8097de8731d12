# cmake -B build/fuzz -DCMAKE_CXX_COMPILER=clang++ -DNETEMB_BUILD_FUZZERS=ON
# cmake --build build/fuzz --target text_fuzz
# mkdir -p build/fuzz/corpus
# build/fuzz/tests/fuzz/text_fuzz build/fuzz/corpus tests/fuzz/text_seeds -max_total_time=600

file(GLOB fuzz_sources CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(source ${fuzz_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE
    -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer,address,undefined)
  target_link_libraries(${name} PRIVATE netemb)
endforeach()
