# pairloop inside other programs: their arrays, LAMMPS and Fortran.
embedded_runs = {'host_arrays': executable('test_host_arrays', 'test_host_arrays.c', test_support,
  c_args: strict_args, include_directories: includes, dependencies: [pairloop_dep, cmocka])}

foreach name, program : embedded_runs
  test(name, program, env: test_environment, timeout: test_timeout)
  if mpi.found() and find_program('mpirun', required: false).found()
    test(name + ' on 3 ranks', find_program('../ranks/on_ranks.sh'), args: ['3', program],
      env: test_environment, timeout: test_timeout, suite: 'ranks', is_parallel: false, priority: -1)
  endif
endforeach
