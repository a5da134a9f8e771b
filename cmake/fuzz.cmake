# The libFuzzer program, in a build whose sanitizers include fuzzer-no-link. The unit tests share its harness.
target_sources(test_support PRIVATE tests/fuzz/harness.c)

add_library(fuzzer_entry OBJECT tests/fuzz/fuzzer.c)
target_include_directories(fuzzer_entry PRIVATE include)
target_compile_definitions(fuzzer_entry PRIVATE ${system_definitions})

if(MESHKILN_SANITIZE MATCHES fuzzer)
  meshkiln_program(tests fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzzer_entry test_support)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
