# Debian's zsh looks for a package's completions elsewhere than for those under /usr/local.
if(CPACK_GENERATOR STREQUAL DEB)
  set(ZSH ${CPACK_TEMPORARY_DIRECTORY}/usr/share/zsh)
  file(RENAME ${ZSH}/site-functions ${ZSH}/vendor-completions)
endif()
