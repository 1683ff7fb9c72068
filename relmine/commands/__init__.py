"""Each folder here holds one command: its options, its computation, its result and its views."""
