library_sources += files('number.c', 'status.c', 'text.c')
