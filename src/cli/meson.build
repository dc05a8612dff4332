# The benchmarks compile these too, so that they run the very same melt.
melt_sources = files('arguments.c', 'melt.c')

# Relative, so that the installed tree can be moved.
cli_rpath = '$ORIGIN'
foreach part : get_option('bindir').split('/')
  cli_rpath = cli_rpath / '..'
endforeach

pairloop_cli = executable('pairloop', 'main.c', 'bench.c', 'eval.c', 'json.c', melt_sources,
  c_args: strict_args, dependencies: pairloop_dep, install: true,
  install_rpath: cli_rpath / get_option('libdir'))
