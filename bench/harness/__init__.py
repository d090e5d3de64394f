"""What the sections share: building the programs, running them in turn, and printing tables."""
