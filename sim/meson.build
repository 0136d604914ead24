# Sources that must hold no floating point; games add their rules.
rules_sources = files('toolkit/instances.cc')

sim_dep = declare_dependency(dependencies: canonical_dep)
