library_sources += files('cache.c', 'compiler.c', 'cpu.c', 'entry.c', 'file.c',
  'headers.c', 'module.c', 'process.c')
