# Other builds never make it; there it only gives the linter its compile command.
add_library(glib_order STATIC EXCLUDE_FROM_ALL glib_order.c)
target_link_libraries(glib_order PRIVATE PkgConfig::base_packages)

if(LODESEEK_SANITIZE STREQUAL thread)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS glib_order.c)
  file(STRINGS glib_order.c wraps REGEX "^WRAP\\(")
  list(TRANSFORM wraps REPLACE "^WRAP\\(([a-z_]+),.*" "LINKER:--wrap=\\1")
  target_link_options(glib_order INTERFACE ${wraps})
  target_link_libraries(lodeseek_base PUBLIC glib_order)
endif()
