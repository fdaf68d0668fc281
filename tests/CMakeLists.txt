# unit/NAME_test.c is a g_test program, and e2e/test_NAME.py drives the real binary.
set(LODESEEK_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has pytest")

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
foreach(file ${unit_tests})
  get_filename_component(name ${file} NAME_WE)
  add_executable(${name} ${file})
  target_link_libraries(${name} PRIVATE lodeseek_all)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

add_subdirectory(faults)
add_subdirectory(fuzz)
add_subdirectory(tsan)

file(GLOB e2e_tests CONFIGURE_DEPENDS e2e/test_*.py)
foreach(file ${e2e_tests})
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME ${name} COMMAND ${LODESEEK_PYTHON} -m pytest -q -rs -p no:cacheprovider ${file}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600
                       ENVIRONMENT LODESEEK_BINARY=$<TARGET_FILE:lodeseek>)
endforeach()
# It takes the longest by far, so it starts first, and the cores finish together.
set_tests_properties(test_store_crashes PROPERTIES COST 1000)
