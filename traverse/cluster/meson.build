cluster_sources = files('cluster.cc', 'shard_exchange.cc')
if features['mpi']
  cluster_sources += files('mpi_cluster.cc')
  traverse_libraries += [mpi_dep]
endif
traverse_sources += custom_target(input: cluster_sources, kwargs: unit)
