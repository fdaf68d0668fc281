file(GLOB generator_sources CONFIGURE_DEPENDS generator/*.c)
add_executable(generate ${generator_sources})
target_link_libraries(generate PRIVATE lodeseek_base m)

# programs/NAME.c measures the product from inside its process, and becomes bench/NAME.
file(GLOB programs CONFIGURE_DEPENDS programs/*.c)
foreach(file ${programs})
  get_filename_component(name ${file} NAME_WE)
  add_executable(${name} ${file})
  target_link_libraries(${name} PRIVATE lodeseek_all m)
endforeach()
