library_sources += files('array.c', 'backend.c', 'dat.c', 'loop.c', 'migration.c',
  'ids.c', 'neighbourhood.c',
  'particles.c', 'plan.c', 'system.c', 'workspace.c',
  'host/frames.c', 'host/ghosts.c', 'host/pairs.c', 'host/run.c')
subdir('io')

if mpi.found()
  library_sources += files('system_mpi.c')
  install_headers('include/pairloop_mpi.h')
endif
