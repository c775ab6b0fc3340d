"""From a finite program to an answer that has been checked."""
