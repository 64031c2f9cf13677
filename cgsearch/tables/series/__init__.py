"""Rows in time: the clock, whether rows depend on earlier ones, and the inputs that then stand for the past."""
