library_sources += files('embedding.c', 'link.c', 'match.c', 'view.c',
  mpi.found() ? 'communicator.c' : 'communicator_absent.c')
