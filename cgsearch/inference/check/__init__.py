"""The model check: whether the fitted model leaves only independent noise."""
