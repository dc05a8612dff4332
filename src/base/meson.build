library_sources += files('arena.c', 'buffer.c', 'float_mode.c', 'number.c', 'options.c',
  'parallel.c', 'status.c', 'text.c')
