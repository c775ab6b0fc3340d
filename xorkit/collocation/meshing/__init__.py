"""From a Pyomo.DAE model and a mesh to a finite program."""
