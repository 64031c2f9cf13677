"""A hidden cause as a latent variable behind the errors of several columns."""
