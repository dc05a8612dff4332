subdir('stock')
