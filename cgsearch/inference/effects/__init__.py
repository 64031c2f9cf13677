"""How much setting one column changes another."""
