library_sources += files('lennard_jones.c')
library_sources += embed.process('lennard_jones.body', 'shift_energy.body', 'shift_force.body',
  'add_force.body', 'add_energy.body', 'add_virial.body')
subdir('stock')
