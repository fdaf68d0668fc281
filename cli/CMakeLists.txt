lodeseek_folder(cli)
lodeseek_list(cli/commands.list commands/*.c "COMMAND(@name@)")
add_executable(lodeseek main.c)
target_link_libraries(lodeseek PRIVATE lodeseek_all)
add_custom_command(TARGET lodeseek POST_BUILD WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
                   COMMAND lodeseek manual page --config /dev/null --data . > lodeseek.1
                   COMMAND lodeseek manual bash --config /dev/null --data . > lodeseek.bash)
set_target_properties(lodeseek PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
