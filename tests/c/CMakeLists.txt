# Each FOLDER/test_NAME.c is a cmocka program, run as VARIANT.NAME on one or more builds of the library.
#
#   abi/       a caller built on 1.0's header      snapshot/    the format, old files and saving
#   api/       single calls and their errors       vectors/     the runner of tests/vectors
#   durable/   crashes, journals and threads       driver/      draws random calls and checks them
#   engine/    memory, worst cases and invariants  model/       the naive model; support/ has helpers
#   queue/     the job queue                       simulation/  a disk that fails or loses power, and
#   random/    seeded runs of the driver                        threads that take turns
#
# With ZSET_SOAK=N in the environment, the seeded tests of durable/ and queue/ run N times as long.

option(ZSET_SANITIZERS "Run the C suite under ASan, UBSan and TSan too" ON)

find_package(Threads REQUIRED)
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH tests_dir)
set(library_dir ${PROJECT_SOURCE_DIR}/libzset)
include(harness.cmake)
file(GLOB vector_sources CONFIGURE_DEPENDS vectors/*.c)
list(FILTER vector_sources EXCLUDE REGEX "/test_vectors.c$")

# The sanitizers of gcc 12 and clang 14 cannot map their shadow memory under the wider address
# randomization of recent kernels. Some containers forbid turning it off.
execute_process(COMMAND setarch -R true RESULT_VARIABLE setarch_failed ERROR_QUIET)

# The model and the driver, built with the flags that a program then inherits.
function(add_harness name)
  add_library(${name}_harness OBJECT ${harness_sources})
  target_include_directories(${name}_harness PUBLIC . ${library_dir}/include)
  target_compile_definitions(${name}_harness PUBLIC
    VECTOR_DIR="${tests_dir}/vectors" FIXTURE_DIR="${tests_dir}/fixtures")
  target_compile_options(${name}_harness PUBLIC ${ARGN})
  target_link_options(${name}_harness PUBLIC ${ARGN})
  target_link_libraries(${name}_harness PUBLIC cmocka m $<IF:$<BOOL:${WIN32}>,pthread,Threads::Threads>)
endfunction()

function(add_variant variant)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HARNESS;LIBRARY;SOURCE" "DEFINE;RUN")
  set(harness ${arg_HARNESS}_harness)
  if(NOT arg_LIBRARY)
    set(arg_LIBRARY ${variant}_library)
    if(NOT arg_SOURCE)
      set(arg_SOURCE ${library_dir}/zset.c)
    endif()
    add_library(${arg_LIBRARY} OBJECT ${arg_SOURCE})
    target_compile_definitions(${arg_LIBRARY} PRIVATE ZSET_ASSERTIONS ${arg_DEFINE})
    target_link_libraries(${arg_LIBRARY} PRIVATE ${harness})
  endif()
  if(NOT arg_HARNESS STREQUAL "plain" AND NOT setarch_failed)
    set(launcher setarch -R)
  endif()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${variant})
  list(REMOVE_ITEM arg_RUN ${left_out})
  foreach(name IN LISTS arg_RUN)
    set(program ${variant}.${name})
    file(GLOB source */test_${name}.c)
    add_executable(${program} ${source} ${${name}_extra_sources})
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder} OUTPUT_NAME ${name})
    target_link_libraries(${program} PRIVATE ${harness} ${arg_LIBRARY} ${${name}_link_flags})
    add_test(NAME ${program} WORKING_DIRECTORY ${folder}
      COMMAND ${launcher} ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${program}>)
    set_tests_properties(${program} PROPERTIES TIMEOUT 600)
  endforeach()
endfunction()

set(vectors_extra_sources ${vector_sources})
set(save_extra_sources snapshot/disk.c)
set(save_link_flags pread64 pwrite64 fchmod fchown flock fsync linkat open64 rename)
list(TRANSFORM save_link_flags PREPEND -Wl,--wrap=)

# The simulation stands under the library's system calls. Its programs link it through these flags.
file(GLOB simulation_sources CONFIGURE_DEPENDS simulation/*.c)
add_library(simulation OBJECT ${simulation_sources})
set(wrapped open64 pread64 pwrite64 ftruncate64 fsync fdatasync fstat64 stat64 flock linkat rename
  unlink close nanosleep pthread_create pthread_join pthread_mutex_lock pthread_mutex_unlock
  pthread_cond_wait pthread_cond_signal pthread_cond_broadcast)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
target_link_options(simulation INTERFACE ${wrapped})
# Or GCC makes a malloc of the first realloc, which lockstep would then fail.
set_source_files_properties(${harness_sources} PROPERTIES COMPILE_OPTIONS -fno-builtin-realloc)
set(crash_link_flags simulation)
set(lockstep_link_flags simulation -Wl,--wrap=malloc)

# The amalgamation has no folder beside it, so it builds only if it is whole.
set(amalgamation ${CMAKE_CURRENT_BINARY_DIR}/amalgamation)
file(GLOB_RECURSE library_files ${library_dir}/*.[ch])
add_custom_command(OUTPUT ${amalgamation}/zset.c
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/amalgamate ${amalgamation}
  DEPENDS ${PROJECT_SOURCE_DIR}/scripts/amalgamate ${library_files})

# A test cannot stand in for a DLL's source of entropy, and the calls that some wrap are Linux's.
set(usual_library zset)
if(WIN32)
  set(usual_library zset_static)
  set(left_out save crash lockstep)
  set_target_properties(simulation PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

add_harness(plain)
add_variant(shared HARNESS plain LIBRARY ${usual_library}
  RUN vectors model records large allocation memory shapes record_shapes collisions errors cursor geo
      sample weighted record_edges keys snapshot fixtures geo_dense geo_cost arrays)
add_variant(portable HARNESS plain SOURCE ${amalgamation}/zset.c DEFINE ZSET_VECTOR_BITS=0
  RUN vectors model large)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64") # the others have one width
  add_variant(vector128 HARNESS plain DEFINE ZSET_VECTOR_BITS=128 RUN model large)
  add_variant(vector256 HARNESS plain DEFINE ZSET_VECTOR_BITS=256 RUN model large)
endif()

set(on_usual_sizes vectors model records errors cursor geo record_edges keys snapshot fixtures save
  durable journal files)
set(on_tiny_sizes vectors model records allocation geo_dense crash lockstep concurrent queue)
if(ZSET_SANITIZERS)
  add_harness(asan -O1 -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_harness(tsan -O1 -g1 -fsanitize=thread)
  add_variant(asan HARNESS asan RUN ${on_usual_sizes})
  add_variant(asan_tiny HARNESS asan DEFINE ZSET_TINY RUN ${on_tiny_sizes})
  add_variant(tsan HARNESS tsan DEFINE ZSET_TINY RUN threads concurrent)
  target_link_libraries(simulation PRIVATE asan_harness)
else()
  add_variant(static HARNESS plain LIBRARY zset_static RUN save durable journal files)
  add_variant(tiny HARNESS plain DEFINE ZSET_TINY RUN ${on_tiny_sizes} threads)
  target_link_libraries(simulation PRIVATE plain_harness)
endif()

# A program built on 1.0's header runs on today's library, and on one whose structs have grown.
file(READ ${library_dir}/include/zset.h header)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${library_dir}/include/zset.h)
foreach(struct zset_options zset_geo_query)
  string(REPLACE "} ${struct};" "int64_t newer; } ${struct};" header "${header}")
endforeach()
file(CONFIGURE OUTPUT grown_header/zset.h CONTENT "${header}" @ONLY)
add_library(grown_library SHARED ${library_dir}/zset.c)
target_include_directories(grown_library PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/grown_header)
target_compile_options(grown_library PRIVATE -O0 -Wno-missing-field-initializers)
target_link_libraries(grown_library PRIVATE m)
add_variant(shared HARNESS plain LIBRARY zset RUN abi)
add_variant(grown HARNESS plain LIBRARY grown_library RUN abi)
target_compile_definitions(grown.abi PRIVATE GROWN_LIBRARY)

# It includes the library's source, so it links nothing else, and is built for a quick compile.
add_variant(included HARNESS plain LIBRARY m RUN internals)
target_compile_options(included.internals PRIVATE -O0)

foreach(flag -ffast-math -ffinite-math-only -Ofast)
  add_test(NAME build${flag} COMMAND ${CMAKE_C_COMPILER} ${flag} -fsyntax-only
    -I${library_dir}/include ${library_dir}/zset.c)
  set_tests_properties(build${flag} PROPERTIES PASS_REGULAR_EXPRESSION "error.*-fno-fast-math")
endforeach()

add_executable(huge EXCLUDE_FROM_ALL engine/test_huge.c)
target_link_libraries(huge PRIVATE plain_harness zset)
