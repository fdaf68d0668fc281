# `cmake --install build`, and the .deb that `scripts/build --package` makes.
include(GNUInstallDirs)

add_executable(settings_file packaging/settings_file.c)
target_link_libraries(settings_file PRIVATE lodeseek_base)
set(settings ${PROJECT_BINARY_DIR}/lodeseek.conf)
add_custom_command(OUTPUT ${settings} COMMAND settings_file /var/lib/lodeseek ${settings}
                   DEPENDS settings_file)
add_custom_target(default_settings DEPENDS ${settings})
add_dependencies(lodeseek default_settings)

install(TARGETS lodeseek)
install(DIRECTORY systemd/ DESTINATION lib/systemd/system
        FILES_MATCHING PATTERN *.service PATTERN *.target)
install(FILES systemd/lodeseek.sysusers DESTINATION lib/sysusers.d RENAME lodeseek.conf)
install(FILES ${settings} packaging/prometheus-rules.yml DESTINATION ${CMAKE_INSTALL_DATADIR}/lodeseek)
install(FILES ${PROJECT_BINARY_DIR}/lodeseek.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/lodeseek.bash RENAME lodeseek
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES /usr/share/doc/libjs-codemirror/copyright RENAME LICENSE.codemirror OPTIONAL
        DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
# Only the package writes to /etc, where dpkg protects an administrator's edits.
install(FILES ${settings} DESTINATION /etc/lodeseek COMPONENT etc EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} lodeseek ALL /
                                 ${PROJECT_BINARY_DIR} lodeseek etc /)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The lodeseek project")
set(CPACK_PACKAGE_DESCRIPTION
    "Fetches and crawls RDF, keeps it fresh, and answers searches over HTTP.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Debian's redis-server also starts a Redis on a TCP port, which lodeseek does not use.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "redis-server, ca-certificates, init-system-helpers, passwd")
foreach(file conffiles postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/${file})
endforeach()
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
