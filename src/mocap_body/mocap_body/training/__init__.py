"""Trains the learned method. It needs JAX and optax, which nothing in a show imports."""
