library_sources += files('lines.c', 'table.c', 'xyz.c', 'xyz_header.c')
