# xxHash is inlined from its header, so the installed library does not depend on it.
if not cc.has_header('xxhash.h')
  error('xxhash.h is missing: install libxxhash-dev (Debian, Ubuntu) or xxhash-devel (Fedora)')
endif

library_sources += files('cache.c', 'compiler.c', 'cpu.c', 'entry.c', 'file.c', 'hash.c',
  'headers.c', 'module.c', 'process.c')
