# Compiles the same kernel sources for each instruction set, each in a namespace of its own.

file(GLOB kernel_sources CONFIGURE_DEPENDS cpp/src/kernels/level*.cpp)

function(netemb_add_kernels level)
  add_library(netemb_${level} OBJECT ${kernel_sources})
  target_compile_features(netemb_${level} PRIVATE cxx_std_20)
  target_include_directories(netemb_${level} PRIVATE cpp/include)
  target_compile_definitions(netemb_${level} PRIVATE NETEMB_LEVEL=${level})
  target_compile_options(netemb_${level} PRIVATE
    -ffp-contract=fast -fno-math-errno $<$<NOT:$<BOOL:${NETEMB_SANITIZE}>>:-O3> ${ARGN})
  target_sources(netemb PRIVATE $<TARGET_OBJECTS:netemb_${level}>)
endfunction()

netemb_add_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  netemb_add_kernels(avx2 -march=x86-64-v3)
  netemb_add_kernels(avx512 -march=x86-64-v4 -mprefer-vector-width=512)
endif()
