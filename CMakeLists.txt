cmake_minimum_required(VERSION 3.18)
project(lodeseek VERSION 0.1.0 DESCRIPTION "A search engine for Linked Data" LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(LODESEEK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

add_compile_options(-Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)
add_compile_definitions(_GNU_SOURCE)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
if(LODESEEK_SANITIZE)
  add_compile_options(-fsanitize=${LODESEEK_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LODESEEK_SANITIZE})
endif()
option(LODESEEK_FUZZ "Build the libFuzzer targets of tests/fuzz; needs clang" OFF)
if(LODESEEK_FUZZ)
  # clang calls a variable unused if it is there only for its cleanup. Its check of pointers stops at
  # NULL + 0, the end of every empty buffer, which both compilers take to be NULL.
  add_compile_options(-fsanitize=fuzzer-no-link -Wno-unused-variable -fno-sanitize=pointer-overflow)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

include(cmake/helpers.cmake)
configure_file(base/version.h.in generated/base/version.h)

# Each folder may use only those before it.
foreach(folder base store index scan query sparql quality cluster queue crawler importer searchd cli)
  add_subdirectory(${folder})
endforeach()

enable_testing()
add_subdirectory(tests)
add_subdirectory(bench)
include(cmake/packaging.cmake)
