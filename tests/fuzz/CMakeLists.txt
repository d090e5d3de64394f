# The libFuzzer targets: a project of their own, since they need clang. See scripts/dev/fuzz.
cmake_minimum_required(VERSION 3.21)
project(zset_fuzz LANGUAGES C)

include(../c/harness.cmake)
include_directories(../c ../../libzset/include)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options(-O1 -gline-tables-only -Wall -Wextra -Wshadow -Werror ${sanitizers})
add_link_options(-fsanitize=fuzzer ${sanitizers})

# Only the library's coverage guides the search. Tiny nodes let short inputs split and merge them.
add_library(library OBJECT ../../libzset/zset.c)
target_compile_definitions(library PRIVATE ZSET_TINY ZSET_ASSERTIONS)
target_compile_options(library PRIVATE -fsanitize=fuzzer-no-link)
add_library(harness OBJECT ${harness_sources})

foreach(target cursor journal operations snapshot)
  add_executable(${target} fuzz_${target}.c)
  target_link_libraries(${target} PRIVATE harness library m pthread)
endforeach()
