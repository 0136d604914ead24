if not features['mpi']
  subdir_done()
endif
traverse_sources += files('mpi_cluster.cc')
traverse_libraries += [mpi_dep]
