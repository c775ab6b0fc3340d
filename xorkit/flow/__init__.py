"""A Neural ODE whose whole vector field is learned by collocation: a template for small data."""

from xorkit.flow.classifier import FlowClassifier

__all__ = ["FlowClassifier"]
