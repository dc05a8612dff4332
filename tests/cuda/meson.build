# The GPU back end: what NVRTC makes of it, how it runs on an emulator, and how on a GPU if any.
toolkit = []
real_nvrtc = ''
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: false)
if nvcc.found()
  fs = import('fs')
  root = fs.parent(fs.parent(nvcc.full_path()))
  toolkit = ['-isystem', root / 'include']
  real_nvrtc = fs.exists(root / 'lib64/libnvrtc.so') ? root / 'lib64/libnvrtc.so' : ''
endif

test('declarations', executable('test_declarations', 'test_declarations.c',
  c_args: strict_args + toolkit, include_directories: includes, dependencies: [cmocka, math]),
  suite: 'cuda')

test('compiling', executable('test_compiling', 'test_compiling.c', test_support,
    c_args: strict_args, dependencies: [internal_dep, cmocka]),
  env: test_environment, timeout: test_timeout, suite: 'cuda')

programs += {'host_arrays': host_arrays,
  'against_cpu': executable('test_against_cpu', 'test_against_cpu.c', test_support,
    c_args: strict_args, include_directories: includes, dependencies: [pairloop_dep, cmocka])}

check = find_program('check.sh')
test('on a GPU', check, args: [meson.project_build_root(), 'suite'], env: test_environment,
  depends: [pairloop_cli, programs['against_cpu']], timeout: 4 * test_timeout, suite: 'cuda')

clangxx = find_program('clang++', required: false)
if get_option('cuda').disabled() or not clangxx.found()
  test('on the emulator', find_program('sh'), args: ['-c', 'exit 77'], suite: 'cuda')
  subdir_done()
endif
subdir('emulator')

programs += {'residence': executable('test_residence', 'test_residence.c', test_support,
  c_args: strict_args, include_directories: includes, link_with: emulated_driver,
  dependencies: [pairloop_dep, cmocka])}
