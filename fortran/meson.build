# The module is installed as source, since a compiled one suits only the compiler that made it.
fortran_module = custom_target('pairloop.f90', output: 'pairloop.f90', depfile: 'pairloop.f90.d',
  command: [python, files('generate.py'), meson.project_source_root() / 'src' / 'include',
    '@OUTPUT@', '@DEPFILE@'],
  install: true, install_dir: get_option('includedir') / 'pairloop')

# For the example and the test.
fortran_args = []
fortran_dep = disabler()
if builds_extras and add_languages('fortran', required: get_option('fortran'), native: false)
  fortran_args = meson.get_compiler('fortran').get_supported_arguments('-std=f2008')
  fortran_dep = declare_dependency(dependencies: pairloop_dep,
    link_with: static_library('pairloop_fortran', fortran_module, fortran_args: fortran_args))
endif
