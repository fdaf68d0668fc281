# NAME_fuzz.c is a libFuzzer target, and seeds/NAME holds its first inputs. scripts/fuzz runs them.
file(GLOB targets CONFIGURE_DEPENDS *_fuzz.c)
if(NOT LODESEEK_FUZZ)
  # Never built; it gives the linter these files' compile commands.
  add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${targets} parser_host.c)
  target_link_libraries(fuzz_sources PRIVATE lodeseek_all)
  return()
endif()

foreach(file ${targets})
  get_filename_component(name ${file} NAME_WE)
  add_executable(${name} ${file})
  target_link_libraries(${name} PRIVATE lodeseek_importer)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
target_sources(jsonld_fuzz PRIVATE parser_host.c)
target_sources(page_fuzz PRIVATE parser_host.c)
target_sources(rdfxml_fuzz PRIVATE parser_host.c)
