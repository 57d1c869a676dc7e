"""One review from start to end: its Spec, its run and its Result."""
