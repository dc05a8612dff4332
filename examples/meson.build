examples = []
foreach name : ['binary_glass', 'copper', 'deposition', 'polymer_melt', 'structure']
  examples += executable(name, name + '.c', c_args: strict_args, dependencies: pairloop_dep)
endforeach
examples_folder = meson.current_build_dir()
