lodeseek_folder(searchd PACKAGES libmicrohttpd jansson zlib)
lodeseek_list(searchd/routes.list routes/*.c "ROUTES(@name@)")

# The web site's editor and base map are others' work, which comes from their Debian packages.
find_path(LODESEEK_CODEMIRROR lib/codemirror.js PATHS /usr/share/javascript/codemirror REQUIRED)
find_path(LODESEEK_NATURAL_EARTH 50m/ne_50m_land.shp PATHS /usr/share/magics REQUIRED)
set(editor lib/codemirror.js lib/codemirror.css mode/sparql/sparql.js addon/hint/show-hint.js
           addon/edit/matchbrackets.js)
list(TRANSFORM editor PREPEND ${LODESEEK_CODEMIRROR}/)

pkg_check_modules(shapelib REQUIRED IMPORTED_TARGET shapelib jansson)
add_executable(base_map ${PROJECT_SOURCE_DIR}/packaging/base_map.c)
target_link_libraries(base_map PRIVATE PkgConfig::shapelib m)
set(earth ${CMAKE_CURRENT_BINARY_DIR}/earth.js)
add_custom_command(OUTPUT ${earth} COMMAND base_map ${LODESEEK_NATURAL_EARTH} ${earth}
                   DEPENDS base_map)

file(GLOB assets CONFIGURE_DEPENDS web/*.html web/*.css web/*.js web/*.svg)
list(APPEND assets ${editor} ${earth})
set(table ${PROJECT_BINARY_DIR}/generated/searchd/assets.list)
set(embed ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
add_custom_command(OUTPUT ${table} DEPENDS ${assets} ${embed} VERBATIM
                   COMMAND ${CMAKE_COMMAND} "-DASSETS=${assets}" -DOUTPUT=${table} -P ${embed})
target_sources(lodeseek_searchd PRIVATE ${table})
