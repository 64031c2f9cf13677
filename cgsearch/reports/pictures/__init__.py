"""A result's graph, laid out as a scene of plain shapes and written as SVG or PNG."""
