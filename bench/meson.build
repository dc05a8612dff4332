executable('melt_wordings', 'melt_wordings.c', melt_sources, c_args: strict_args,
  include_directories: include_directories('../src/cli'), dependencies: pairloop_dep)
