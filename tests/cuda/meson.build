clangxx = find_program('clang++', required: false)
if clangxx.found()
  subdir('emulator')
endif
