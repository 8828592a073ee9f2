# Debian's zsh looks for a package's completions elsewhere than for those under /usr/local.
set(ZSH ${CPACK_TEMPORARY_DIRECTORY}/usr/share/zsh)
if(EXISTS ${ZSH}/site-functions)
  file(RENAME ${ZSH}/site-functions ${ZSH}/vendor-completions)
endif()
