library_sources += files('cell_loops.c', 'code.c', 'device.c', 'ghosts.c', 'launch.c', 'mirrors.c',
  'pairs.c', 'run.c')
