# Files and the command. Each name is a file test_<name>.c.
foreach name : ['command', 'xyz_reader']
  test(name, executable('test_' + name, 'test_' + name + '.c',
      c_args: strict_args, include_directories: includes, dependencies: [pairloop_dep, cmocka]),
    env: test_environment, depends: pairloop_cli, timeout: test_timeout)
endforeach
