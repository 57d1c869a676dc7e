"""Installing and using RegScope as a user would, on a system that has nothing else."""
