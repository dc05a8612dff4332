# How other builds find the library, and the man page.
install_headers('../src/include/pairloop.h')
install_subdir('../src/include/pairloop', install_dir: get_option('includedir'))

# As flags and not as required packages, which every user of the shared library would need too.
static_needs = []
foreach needed : library_deps
  if needed.found() and needed.type_name() == 'pkgconfig'
    static_needs += run_command('pkg-config', '--libs', needed.name(), check: true).stdout().split()
  else
    static_needs += needed
  endif
endforeach

import('pkgconfig').generate(library, libraries: '-lm', libraries_private: static_needs,
  variables: 'fortran_module=${includedir}/pairloop/pairloop.f90',
  description: 'Generated particle and pair loops for molecular dynamics')

package_facts = {
  'VERSION': meson.project_version(),
  'MAJOR': meson.project_version().split('.')[0],
  'LIBDIR': get_option('prefix') / get_option('libdir'),
  'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
}
foreach name : ['pairloopConfig.cmake', 'pairloopConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, configuration: package_facts,
    install_dir: get_option('libdir') / 'cmake' / 'pairloop')
endforeach

install_man(configure_file(input: 'pairloop.1.in', output: 'pairloop.1',
  configuration: package_facts))
