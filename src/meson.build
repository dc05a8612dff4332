library_sources += files('array.c', 'backend.c', 'dat.c', 'loop.c', 'neighbourhood.c',
  'particles.c', 'plan.c', 'system.c', 'host/frames.c', 'host/pairs.c', 'host/run.c')
subdir('io')
